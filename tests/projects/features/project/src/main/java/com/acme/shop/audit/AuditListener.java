package com.acme.shop.audit;

import com.acme.shop.common.Created;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

@Component
class AuditListener {
    private final AuditRepository repository;

    AuditListener(AuditRepository repository) {
        this.repository = repository;
    }

    @EventListener
    void on(Created event) {
        repository.save(new AuditEntry(event.feature(), event.name()));
    }
}
