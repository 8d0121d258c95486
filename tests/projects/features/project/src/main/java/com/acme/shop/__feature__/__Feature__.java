package com.acme.shop.__feature__;

import com.acme.shop.common.Money;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "shop___feature__")
public class __Feature__ {
    @Id
    @GeneratedValue
    private Long id;

    @Column(nullable = false, length = 40)
    private String name;

    private Money price;

    private int quantity;

    protected __Feature__() {}

    public __Feature__(String name, Money price, int quantity) {
        this.name = name;
        this.price = price;
        this.quantity = quantity;
    }

    public String getName() {
        return name;
    }

    public Money getPrice() {
        return price;
    }

    public int getQuantity() {
        return quantity;
    }
}
