//! What `doctor` calls off really is off.

use crate::rig::Session;
use crate::rig::script::write;
use crate::support::breakage::{UNGUARDED, healthy};
use crate::support::{INVOICE, SERVICE, Scratch};

pub fn lets_it_through(shop: &Scratch) -> bool {
    Session::new(&shop.root).turn("Add invoices", [write(INVOICE, SERVICE)]).run();
    shop.path(INVOICE).exists()
}

#[test]
fn each_breakage_lets_a_forbidden_write_through() {
    assert!(!lets_it_through(&healthy()));
    for breakage in UNGUARDED {
        let shop = healthy();
        (breakage.apply)(&shop);
        assert!(lets_it_through(&shop), "the guard still works after: {}", breakage.cause);
    }
}
