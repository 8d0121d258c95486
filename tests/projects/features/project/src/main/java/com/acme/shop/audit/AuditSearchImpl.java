package com.acme.shop.audit;

import jakarta.persistence.EntityManager;
import java.util.List;

/** Found by Spring Data through its name alone. */
class AuditSearchImpl implements AuditSearch {
    private final EntityManager entities;

    AuditSearchImpl(EntityManager entities) {
        this.entities = entities;
    }

    @Override
    public List<String> namesIn(String feature) {
        String query = "select e.name from AuditEntry e where e.feature = :feature order by e.name";
        return entities.createQuery(query, String.class).setParameter("feature", feature).getResultList();
    }
}
