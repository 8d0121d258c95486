//! Settings files: archhook says of each what the client does with it.

mod compare;
mod declared;
mod generate;
mod measure;
mod oracle;
mod shape;
