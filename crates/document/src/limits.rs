/// What one document may hold. Operations that would pass a limit are refused; a full file
/// can still be deleted from.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub key_bytes: usize,
    pub value_bytes: usize,
    /// Arrays and maps within one another, in one value.
    pub value_nesting: usize,
    pub properties: usize,
    /// A page is at depth 1.
    pub tree_depth: usize,
    pub position_bytes: usize,
    /// As [`crate::Document::bytes`] counts. Unlike a compressed size, that is known after every
    /// operation, so deleting makes room at once.
    pub file_bytes: u64,
    /// The effects of one batch. A few moves across pages can make far more than they weigh.
    pub batch_bytes: u64,
}

impl Limits {
    /// For a client's prediction: only the owner knows the limits in force.
    pub const NONE: Limits = Limits {
        key_bytes: usize::MAX,
        value_bytes: usize::MAX,
        value_nesting: Limits::MOST_NESTING,
        properties: usize::MAX,
        tree_depth: usize::MAX,
        position_bytes: usize::MAX,
        file_bytes: u64::MAX,
        batch_bytes: u64::MAX,
    };

    /// The most that `value_nesting` may be set to. Values are read recursively, here and in clients.
    pub const MOST_NESTING: usize = 96;
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            key_bytes: 4 << 10,
            value_bytes: 16 << 20,
            value_nesting: 64,
            properties: 65_536,
            tree_depth: 1_024,
            position_bytes: 16 << 10,
            file_bytes: 8 << 30,
            batch_bytes: 256 << 20,
        }
    }
}
