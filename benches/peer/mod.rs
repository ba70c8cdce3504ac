//! The link to the scripts that measure a peer on the same input.

use anyhow::Result;

/// Hands a peer's script the input and the results, if it asked for them.
pub fn export(results: &serde_json::Value) -> Result<()> {
    if let Some(path) = std::env::var_os("GROUNDSWELL_EXPORT") {
        std::fs::write(path, results.to_string())?;
    }
    Ok(())
}
