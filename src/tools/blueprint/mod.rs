//! Architectures as data, and the boundary rules that follow from them.

mod catalog;
mod layers;
mod model;
mod modules;
mod prose;
mod rules;
mod validate;

pub use catalog::{TEMPLATE, find, ids, is_own};
pub use model::{Blueprint, Layout, Module};
pub use modules::packages as packages_of;
pub use rules::{Generated, origin, package_of, rules};
use validate::{Fault, faults};
