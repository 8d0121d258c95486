//! Setting a project up, and taking the registrations out again.

mod advice;
pub mod application;
mod editor;
mod ignores;
mod init;
mod migration;
mod package;
mod plan;
pub mod probe;
pub mod reach;
mod rules;
pub mod services;
mod uninstall;

pub use editor::{reference as editor_schema_reference, refresh_editor_schema};
pub use init::{Options, Setup, prepare, project_root, root_for};
pub use package::base_package;
pub use plan::Plan;
pub use rules::blueprint_not_applied;
pub use uninstall::uninstall;
