package com.acme.shop.pricing;

import com.acme.shop.common.Money;
import com.acme.shop.config.ShopProperties;
import java.time.Clock;
import org.springframework.stereotype.Service;

@Service
public class Quotes {
    public record Quote(Money total, String currency, String zone) {}

    private final Discount discount;
    private final ShopProperties properties;
    private final Clock clock;

    Quotes(Discount discount, ShopProperties properties, Clock clock) {
        this.discount = discount;
        this.properties = properties;
        this.clock = clock;
    }

    public Quote quote(Money price, int quantity) {
        Money total = discount.apply(price.times(quantity), quantity);
        return new Quote(total, properties.currency(), clock.getZone().getId());
    }
}
