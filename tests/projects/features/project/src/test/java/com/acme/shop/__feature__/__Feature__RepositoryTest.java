package com.acme.shop.__feature__;

import static org.assertj.core.api.Assertions.assertThat;

import com.acme.shop.support.Fixtures;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.jpa.test.autoconfigure.TestEntityManager;

@DataJpaTest(showSql = false)
class __Feature__RepositoryTest {
    @Autowired
    private TestEntityManager entities;

    @Autowired
    private __Feature__Repository repository;

    @BeforeEach
    void store() {
        entities.persistAndFlush(new __Feature__(Fixtures.NAME, Fixtures.price(), 3));
        entities.clear();
    }

    @Test
    void readsThePriceBack() {
        assertThat(repository.findByName("lamp").orElseThrow().getPrice()).isEqualTo(Fixtures.price());
    }

    @Test
    void findsSmallQuantities() {
        assertThat(repository.findByQuantityLessThan(3)).isEmpty();
        assertThat(repository.findByQuantityLessThan(4)).hasSize(1);
    }
}
