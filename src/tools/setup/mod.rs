//! Setting a project up, and taking the registrations out again.

mod advice;
mod editor;
mod ignores;
mod init;
mod migration;
mod package;
mod plan;
pub mod probe;
mod rules;
pub mod services;
mod uninstall;

pub use editor::{reference as editor_schema_reference, refresh_editor_schema};
pub use init::{Options, Setup, prepare, project_root};
pub use package::base_package;
pub use plan::Plan;
pub use rules::blueprint_not_applied;
pub use uninstall::uninstall;
