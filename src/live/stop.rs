//! The request to stop, from Ctrl-C, SIGTERM or another process of the run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static ASKED: AtomicBool = AtomicBool::new(false);

/// From now on, a first signal requests a stop and a second ends the process at once.
pub fn on_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, 128 + signal, SIGNALLED.clone())
            .and_then(|_| flag::register(signal, SIGNALLED.clone()))
            .context("cannot handle signals")?;
    }
    Ok(())
}

pub fn request() {
    ASKED.store(true, Ordering::Relaxed);
}

pub fn requested() -> bool {
    SIGNALLED.load(Ordering::Relaxed) || ASKED.load(Ordering::Relaxed)
}
