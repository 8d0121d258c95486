package com.acme.shop.tax;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RoundingTest {
    @Test
    void roundsHalvesUp() {
        assertThat(Rounding.load().divide(149, 100)).isEqualTo(1);
        assertThat(Rounding.load().divide(150, 100)).isEqualTo(2);
    }
}
