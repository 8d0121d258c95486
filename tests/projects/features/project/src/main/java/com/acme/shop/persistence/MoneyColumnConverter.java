package com.acme.shop.persistence;

import com.acme.shop.common.Money;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Converter;

/** Applied to every Money column; no entity names it. */
@Converter(autoApply = true)
public class MoneyColumnConverter implements AttributeConverter<Money, Long> {
    @Override
    public Long convertToDatabaseColumn(Money money) {
        return money == null ? null : money.cents();
    }

    @Override
    public Money convertToEntityAttribute(Long cents) {
        return cents == null ? null : new Money(cents);
    }
}
