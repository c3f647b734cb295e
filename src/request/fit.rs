//! The command that fits a graph model.

use super::models::graphs::max_degrees;
use super::{Asked, Coefficients, Console, only, session};
use crate::error::{Result, invalid, require};
use crate::experiment::{Fit, FitOptions, Request, Study};
use crate::formats::read_open_coefficients;
use crate::model::ergm::is_offset;
use crate::model::{Ergm, Formula, Kernel};

pub fn fit(asked: &mut Asked, console: &Console) -> Result<()> {
    let formula = asked.options.formula.take().ok_or_else(|| invalid!("give the `formula` to fit"))?;
    let formula: Formula = formula.parse()?;
    let network = only(asked.networks(&[&formula])?, "size")?;
    let vertices = network.names().len();
    asked.at_most_one_of(&["coef", "coef_file"])?;
    let offsets = match (asked.options.coef_file.take(), asked.options.coef.take()) {
        (Some(path), _) => read_open_coefficients(&path, asked.reading.encoding.get().as_deref())?,
        (None, given) => {
            let statistics = formula.statistics(&network)?;
            let names: Vec<_> = statistics.names().iter().filter(|name| is_offset(name)).cloned().collect();
            with_names(
                given.unwrap_or(Coefficients::InOrder(Vec::new())),
                &names,
                vertices,
                "`coef` needs a number for each term in offset()",
            )?
        }
    };
    let restrictions = asked.restrictions(&network)?;
    let [leaving, entering] = max_degrees(asked)?;
    let model = Ergm::to_be_fitted(&formula, &offsets, Kernel::Tnt, network)?;
    let model = model.with_max_degrees(leaving, entering)?.with_restrictions(restrictions)?;
    let given_kernel = asked.options.kernel.take();
    let model = model.with_kernel(given_kernel.unwrap_or_else(|| Fit::usual_kernel(&model)));
    if let Some(kernel) = given_kernel {
        let is_as_in_ergm = kernel == Kernel::Triadic && model.kernel() == Kernel::Tnt;
        require!(
            kernel == model.kernel() || is_as_in_ergm,
            "this fit cannot take `kernel = {kernel}`; leave it out, or give {}",
            model.kernel()
        );
        if kernel != Kernel::Switch || model.restrictions().conserved.is_none() {
            kernel.check_single_moves()?;
        }
    }
    let targets = |given| {
        let names: Vec<_> =
            model.statistics().names().iter().filter(|name| !is_offset(name)).cloned().collect();
        let need = "`target_stats` needs a number for each statistic that is no offset";
        let named = with_names(given, &names, vertices, need)?;
        let target = |name: &String| named.iter().find(|(own, _)| own == name).map(|&(_, target)| target);
        let targets =
            names.iter().map(target).collect::<Option<Vec<_>>>().filter(|_| named.len() == names.len());
        targets.ok_or_else(|| invalid!("{need}: {}", names.join(", ")))
    };
    let options = FitOptions {
        target_stats: asked.options.target_stats.take().map(targets).transpose()?,
        no_check: asked.options.no_check.take().is_some(),
        max_steps: asked.options.max_steps,
    };
    let fit = Fit::new(model, &options)?;
    if fit.is_simulated() {
        asked.options.max_steps = None;
        return session::simulate(asked, console, Request::Fit(fit), None);
    }
    let unused = [asked.options.max_steps.take().map(|_| "max_steps"), given_kernel.map(|_| "kernel")];
    asked.notes.extend(
        unused
            .into_iter()
            .flatten()
            .map(|name| format!("note: nothing is simulated, so `{name}` is not used")),
    );
    session::solve(asked, console, Request::Fit(fit))
}

/// A bare list gets these names, and must have a value for each.
fn with_names(
    given: Coefficients,
    names: &[String],
    vertices: usize,
    need: &str,
) -> Result<Vec<(String, f64)>> {
    let named = match given {
        Coefficients::Named(named) => named,
        Coefficients::InOrder(values) => {
            require!(
                values.len() == names.len(),
                "{need}, of which there are {}: {}",
                names.len(),
                names.join(", ")
            );
            names.iter().cloned().zip(values).collect()
        }
    };
    Ok(named.into_iter().map(|(name, value)| (name, value.on(vertices))).collect())
}
