//! An output file that appears whole or not at all.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// A place where a file can be written.
pub struct WholeFile(PathBuf);

impl WholeFile {
    /// Checks that `path` can be written, and leaves nothing behind.
    pub fn prepare(path: &Path) -> Result<Self> {
        ensure!(!path.is_dir(), "{} is a folder; name a file", path.display());
        // A link stays a link.
        let file = Self(path.canonicalize().unwrap_or_else(|_| path.into()));
        file.draft().with_context(|| file.failed())?;
        Ok(file)
    }

    fn failed(&self) -> String {
        format!("cannot write {}", self.0.display())
    }

    /// A temporary file beside it, unless it is a pipe or a device, which cannot be replaced.
    fn draft(&self) -> std::io::Result<Option<NamedTempFile>> {
        if self.0.exists() && !self.0.is_file() {
            return Ok(None);
        }
        let folder = self.0.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = self.0.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(Some(draft))
    }

    /// Puts in its place all that `content` writes.
    pub fn write(self, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let write = || -> Result<()> {
            let draft = self.draft()?;
            let mut out = BufWriter::new(
                draft.as_ref().map_or_else(|| File::create(&self.0), |draft| draft.as_file().try_clone())?,
            );
            content(&mut out)?;
            out.flush()?;
            if let Some(draft) = draft {
                draft.as_file().sync_all()?;
                draft.persist(&self.0)?;
            }
            Ok(())
        };
        write().with_context(|| self.failed())
    }
}
