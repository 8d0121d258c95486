package com.acme.shop.audit;

import org.springframework.data.repository.CrudRepository;

public interface AuditRepository extends CrudRepository<AuditEntry, Long>, AuditSearch {}
