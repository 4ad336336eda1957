use crate::format::Reader;
use crate::{Format, ImageError};

pub(crate) const READER: Reader = Reader {
    format: Format::Host,
    recognises: |_| false,
    read: |_| Err(ImageError::unsupported("this format has no reader")),
    fit: |target, device| (target == device).then_some(0),
};
