package com.acme.shop.tax;

import static org.assertj.core.api.Assertions.assertThat;

import com.acme.shop.common.Money;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class TaxRatesTest {
    @ParameterizedTest
    @CsvFileSource(resources = "/tax/examples.csv")
    void matchesTheExamples(String country, long net, long tax) throws IOException {
        assertThat(new TaxRates().tax(country, new Money(net))).isEqualTo(new Money(tax));
    }
}
