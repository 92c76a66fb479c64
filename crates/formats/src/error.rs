use artel_document::{Reason, reason_message};

/// Why a file was not imported. The message is written for the person who sent the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ImportError {
    #[error("the file is empty")]
    Empty,
    /// Says what the file is, as far as that can be told.
    #[error("this is {0}, not a Figma, Excalidraw, SVG or Artel file that can be imported")]
    Foreign(String),
    /// Names the part in which the bytes run out.
    #[error("the file is truncated: it ends inside {0}")]
    Truncated(&'static str),
    #[error("the file is damaged: {0}")]
    Damaged(String),
    #[error("the file is too large: {what} passes the limit of {limit} bytes")]
    TooLarge { what: &'static str, limit: u64 },
    /// A compression bomb, or its like made of references.
    #[error("the file is too large: {0} to far more than a design of this size does")]
    OutOfProportion(&'static str),
    #[error("the file is too large: its layers are nested more than {0} deep")]
    TooDeep(usize),
    /// The design is sound, but a document may not hold it.
    #[error("the design is too large: {}", reason_message(*.0))]
    Refused(Reason),
}

impl ImportError {
    pub fn is_too_large(&self) -> bool {
        matches!(
            self,
            ImportError::TooLarge { .. }
                | ImportError::OutOfProportion(_)
                | ImportError::TooDeep(_)
                | ImportError::Refused(_)
        )
    }
}
