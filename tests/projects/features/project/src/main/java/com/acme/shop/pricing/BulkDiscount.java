package com.acme.shop.pricing;

import com.acme.shop.common.Money;
import com.acme.shop.config.ShopProperties;
import org.springframework.stereotype.Component;

/** Known to the rest of the code only as a Discount. */
@Component
class BulkDiscount implements Discount {
    private final ShopProperties properties;

    BulkDiscount(ShopProperties properties) {
        this.properties = properties;
    }

    @Override
    public Money apply(Money total, int quantity) {
        return quantity < properties.bulkQuantity() ? total : new Money(total.cents() * 90 / 100);
    }
}
