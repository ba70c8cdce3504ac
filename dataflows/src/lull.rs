//! Work that can wait until a period's reports are out, so that it is no part of their latency: growing and pruning
//! tables, freeing documents, starting to train.
//!
//! No result depends on when a chore is done, since its stage finishes it before it needs the outcome.

use std::cell::RefCell;
use std::rc::Rc;

use crate::periodic::Period;

type Work = Box<dyn FnOnce()>;

/// One stage's place for work that it has put off, with the period that left it.
#[derive(Clone, Default)]
pub struct Chore(Rc<RefCell<Option<(Period, Work)>>>);

impl Chore {
    /// Has `work` done once `period` is through the graph. Earlier work is finished now.
    pub fn put_off(&self, period: Period, work: impl FnOnce() + 'static) {
        self.finish();
        self.0.replace(Some((period, Box::new(work))));
    }

    /// Does the work now, if it is not done yet.
    pub fn finish(&self) {
        self.0.take().into_iter().for_each(|(_, work)| work());
    }
}

/// The chores of one worker.
#[derive(Clone, Default)]
pub(crate) struct Lull(Rc<RefCell<Vec<Chore>>>);

impl Lull {
    pub fn chore(&self) -> Chore {
        self.0.borrow_mut().push_mut(Chore::default()).clone()
    }

    /// Finishes the chores whose periods are `through`.
    pub fn finish(&self, through: impl Fn(Period) -> bool) {
        let due = |chore: &&Chore| chore.0.borrow().as_ref().is_some_and(|&(period, _)| through(period));
        self.0.borrow().iter().filter(due).for_each(Chore::finish);
    }
}
