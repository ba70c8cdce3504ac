//! Work that can wait until a period's reports are out, so that it is no part of their latency.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

/// The moment after the first worker has delivered a period.
#[derive(Clone, Default)]
pub struct Lull(Rc<RefCell<Vec<Box<dyn Any>>>>);

impl Lull {
    /// Drops `value` in the next lull.
    pub fn drop_later(&self, value: impl Any) {
        self.0.borrow_mut().push(Box::new(value));
    }

    /// Does all that has been put off.
    pub fn begin(&self) {
        self.0.take();
    }
}
