package com.acme.shop.tax;

import com.acme.shop.common.Money;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Collectors;

public class TaxRates {
    private final Map<String, Integer> percents;

    public TaxRates() throws IOException {
        try (InputStream in = TaxRates.class.getResourceAsStream("/tax/rates.csv")) {
            percents = new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .skip(1)
                    .map(line -> line.split(","))
                    .collect(Collectors.toMap(row -> row[0], row -> Integer.parseInt(row[1])));
        }
    }

    public Money tax(String country, Money net) {
        return new Money(Rounding.load().divide(net.cents() * percents.get(country), 100));
    }
}
