//! Work that is shared among the threads of the pool that its caller is in.
//!
//! Outside a pool it stays on the caller's thread. rayon's global pool would ignore `threads`, and a
//! process that is forked after starting that pool waits for ever for threads that it does not have.

use rayon::prelude::*;
use std::sync::Mutex;

/// The result for each item, in their order.
pub fn map<I: Send, T: Send>(items: impl IntoIterator<Item = I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each_index(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().expect("each slot has one task");
        *result = item.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// It is not generic, so rayon's machinery is compiled once.
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    if rayon::current_thread_index().is_some() {
        (0..count).into_par_iter().with_max_len(1).for_each(work);
    } else {
        (0..count).for_each(work);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::thread::current;

    #[test]
    fn work_keeps_its_order_and_stays_on_a_thread_that_is_in_no_pool() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        assert!(pool.install(|| map(0..100, |item| 2 * item)).into_iter().eq((0..200).step_by(2)));
        assert!(map(0..100, |_| current().id()).iter().all(|&thread| thread == current().id()));
    }
}
