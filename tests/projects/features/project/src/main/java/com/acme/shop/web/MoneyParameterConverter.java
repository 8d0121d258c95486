package com.acme.shop.web;

import com.acme.shop.common.Money;
import java.math.BigDecimal;
import org.springframework.core.convert.converter.Converter;
import org.springframework.stereotype.Component;

@Component
class MoneyParameterConverter implements Converter<String, Money> {
    @Override
    public Money convert(String text) {
        return new Money(new BigDecimal(text).movePointRight(2).longValueExact());
    }
}
