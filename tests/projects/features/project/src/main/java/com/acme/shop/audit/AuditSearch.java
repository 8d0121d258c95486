package com.acme.shop.audit;

import java.util.List;

public interface AuditSearch {
    List<String> namesIn(String feature);
}
