//! The examples that the library's documentation gave in a release and gives no longer, word for word.

#[test]
fn run() -> flipmix::Result<()> {
    use flipmix::ensemble::{Execution, Runner};
    use flipmix::experiment::{Run, Times};
    use flipmix::model::{Kernel, Model, Start, Target};

    let model = Model::new(64, Target::theta(1.0), Kernel::Lazy)?;
    let run = Run::new(model, Start::Ones, &Times::List(vec![162]), &[])?;
    let report = run.measure(&mut Runner::new(&Execution::default())?, 16_384, 1)?;
    let estimate = report.curve[0].estimate;
    assert!(estimate.tv_lo < 0.25 && 0.25 < estimate.tv_hi);
    Ok(())
}

#[test]
fn exact() -> flipmix::Result<()> {
    use flipmix::ensemble::{Execution, Runner};
    use flipmix::experiment::{Exact, Times};
    use flipmix::model::{Kernel, Model, Start, Target};

    let model = Model::new(256, Target::theta(1.0), Kernel::Lazy)?;
    let exact = Exact::new(model, Some(Start::Ones), &Times::default(), &[0.25], false)?;
    let report = exact.solve(&mut Runner::new(&Execution::default())?)?;
    assert_eq!(report.mixing_times[0].t, Some(825));
    Ok(())
}

#[test]
fn couple() -> flipmix::Result<()> {
    use flipmix::ensemble::{Execution, Runner};
    use flipmix::experiment::{Couple, Coupling, Times};
    use flipmix::model::{Kernel, Model, Start, Target};

    let model = Model::new(64, Target::theta(0.5), Kernel::Lazy)?;
    let couple = Couple::new(model, Start::Ones, Coupling::TwoStage, &Times::default(), &[0.25])?;
    let report = couple.measure(&mut Runner::new(&Execution::default())?, 4096, 1)?;
    assert!(report.mixing_times[0].t_hi >= report.mixing_times[0].t_exact);
    Ok(())
}

#[test]
fn sweep() -> flipmix::Result<()> {
    use flipmix::ensemble::{Execution, Runner};
    use flipmix::experiment::{Sweep, Times};
    use flipmix::model::{Kernel, Target};

    let sizes = [256, 1024, 4096];
    let sweep = Sweep::new(&sizes, &[Target::theta(1.0)], Kernel::Lazy, None, &Times::default(), 0.25)?;
    let report = sweep.solve(&mut Runner::new(&Execution::default())?)?;
    assert_eq!(report.fits[0].cutoff, Some(true));
    Ok(())
}

#[test]
fn enumeration() -> flipmix::Result<()> {
    use flipmix::ensemble::{Execution, Runner};
    use flipmix::experiment::{Enumeration, Times};
    use flipmix::graph::Interactions;
    use flipmix::model::{InitialState, Kernel, SpinLaw, Spins};

    let cycle = Spins::new(Interactions::lattice(&[12])?, SpinLaw::ising(0.5), Kernel::Glauber)?;
    let request = Enumeration::new(cycle, Some(InitialState::Complete), &Times::default(), &[0.25])?;
    let report = request.solve(&mut Runner::new(&Execution::default())?)?;
    assert_eq!(report.mixing_times[0].t, Some(63));
    Ok(())
}

#[test]
fn spin_run() -> flipmix::Result<()> {
    use flipmix::ensemble::{Execution, Runner};
    use flipmix::experiment::{SpinRun, Times};
    use flipmix::graph::Interactions;
    use flipmix::model::{Kernel, SpinLaw, Spins};

    let torus = Spins::new(Interactions::lattice(&[4, 4])?, SpinLaw::ising(0.3), Kernel::Glauber)?;
    let run = SpinRun::new(torus, None, &Times::default(), &[0.25])?;
    let report = run.measure(&mut Runner::new(&Execution::default())?, 4096, 1)?;
    let mixing = report.mixing_times[0].measured;
    assert!(mixing.t_lo <= Some(153) && Some(153) <= mixing.t_hi); // The exact answer.
    Ok(())
}

#[test]
fn spin_couple() -> flipmix::Result<()> {
    use flipmix::ensemble::{Execution, Runner};
    use flipmix::experiment::{SpinCouple, Times};
    use flipmix::graph::Interactions;
    use flipmix::model::{Kernel, SpinLaw, Spins};

    let cycle = Spins::new(Interactions::lattice(&[12])?, SpinLaw::ising(0.5), Kernel::Glauber)?;
    let couple = SpinCouple::new(cycle, &Times::default(), &[0.25])?;
    let report = couple.measure(&mut Runner::new(&Execution::default())?, 4096, 1)?;
    assert!(report.mixing_times[0].t_hi >= Some(63)); // The exact mixing time.
    Ok(())
}

#[test]
fn spin_sweep() -> flipmix::Result<()> {
    use flipmix::ensemble::{Execution, Runner};
    use flipmix::experiment::{SpinSweep, Times};
    use flipmix::graph::Interactions;
    use flipmix::model::{Kernel, SpinLaw};

    let cycles = vec![Interactions::lattice(&[16])?, Interactions::lattice(&[128])?];
    let sweep =
        SpinSweep::new(cycles, &[SpinLaw::ising(0.2)], Kernel::Glauber, None, &Times::default(), 0.25)?;
    let fit = &sweep.measure(&mut Runner::new(&Execution::default())?, 8192, 1)?.fits[0];
    assert!(fit.constant_lo < fit.predicted && fit.predicted < fit.upper_constant);
    Ok(())
}

#[test]
fn call() -> flipmix::Result<()> {
    let reply =
        flipmix::cli::call(["exact", "--n=256", "--theta=1"], |_| std::ops::ControlFlow::Continue(()))?;
    assert_eq!(reply.json()["mixing_times"][0]["t"], 825);
    Ok(())
}
