package com.acme.shop.audit;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;

@Entity
public class AuditEntry {
    @Id
    @GeneratedValue
    private Long id;

    private String feature;

    private String name;

    protected AuditEntry() {}

    AuditEntry(String feature, String name) {
        this.feature = feature;
        this.name = name;
    }
}
