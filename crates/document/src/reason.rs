use artel_protocol::Reason;

/// The public name of a reason, such as `parent-changed`.
pub fn reason_name(reason: Reason) -> String {
    reason.as_str_name().trim_start_matches("REASON_").to_lowercase().replace('_', "-")
}

pub fn reason_message(reason: Reason) -> &'static str {
    match reason {
        Reason::Invalid => "an id, key, value or position is malformed",
        Reason::Missing => "the object does not exist",
        Reason::Exists => "an object with this id exists already",
        Reason::ParentMissing => "the new parent does not exist",
        Reason::ParentChanged => "the object has another parent by now",
        Reason::ValueChanged => "the property has another value by now",
        Reason::Cycle => "the object would be inside itself",
        Reason::Misplaced => "pages belong in the root, and nothing else does",
        Reason::Fixed => "an object's type and the page of deleted components cannot be changed",
        Reason::LastPage => "a file needs one visible page",
        Reason::ReadOnly => "this person may not edit the file",
        Reason::KeyLimit => "a property's name passes the length limit",
        Reason::ValueLimit => "a value passes the size limit",
        Reason::NestingLimit => "a value passes the nesting limit",
        Reason::PropertyLimit => "the object would pass the limit on properties",
        Reason::DepthLimit => "the tree would pass the depth limit",
        Reason::PositionLimit => "the position passes the length limit",
        Reason::FileLimit => "the file would pass the size limit",
        Reason::BatchLimit => "the edit passes the size limit for one batch",
    }
}
