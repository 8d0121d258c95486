package com.acme.shop.__feature__;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import com.acme.shop.common.Created;
import com.acme.shop.common.Money;
import com.acme.shop.support.Fixtures;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationEventPublisher;

class __Feature__ServiceTest {
    private final __Feature__Repository repository = mock();
    private final ApplicationEventPublisher events = mock();
    private final __Feature__Service service = new __Feature__Service(repository, events);

    @Test
    void multipliesPriceByQuantity() {
        when(repository.findByName("lamp")).thenReturn(Optional.of(new __Feature__("lamp", Fixtures.price(), 3)));

        assertThat(service.total("lamp")).isEqualTo(new Money(3750));
    }

    @Test
    void savesAndAnnounces() {
        service.create("lamp", Fixtures.price(), 100);

        verify(repository).save(any());
        verify(events).publishEvent(new Created("__feature__", "lamp"));
    }

    @Test
    void refusesTooMany() {
        assertThatIllegalArgumentException().isThrownBy(() -> service.create("lamp", Fixtures.price(), 101));
    }
}
