package com.acme.shop.__feature__;

import java.util.List;
import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;

public interface __Feature__Repository extends JpaRepository<__Feature__, Long> {
    Optional<__Feature__> findByName(String name);

    List<__Feature__> findByQuantityLessThan(int quantity);
}
