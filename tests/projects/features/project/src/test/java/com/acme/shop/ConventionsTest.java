package com.acme.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.stereotype.Service;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

class ConventionsTest {
    @Test
    void controllersAreMappedUnderApi() {
        assertThat(annotatedWith(RestController.class)).isNotEmpty().allSatisfy(type -> {
            RequestMapping mapping = type.getAnnotation(RequestMapping.class);
            assertThat(mapping).as(type.getName()).isNotNull();
            assertThat(mapping.value()[0]).startsWith("/api/");
        });
    }

    @Test
    void servicesHaveOnlyFinalFields() {
        assertThat(annotatedWith(Service.class)).isNotEmpty().allSatisfy(type ->
                assertThat(type.getDeclaredFields()).allMatch(field -> Modifier.isFinal(field.getModifiers())));
    }

    private static List<Class<?>> annotatedWith(Class<? extends Annotation> annotation) {
        var scanner = new ClassPathScanningCandidateComponentProvider(false);
        scanner.addIncludeFilter(new AnnotationTypeFilter(annotation));
        return scanner.findCandidateComponents("com.acme.shop").stream()
                .<Class<?>>map(bean -> ClassUtils.resolveClassName(bean.getBeanClassName(), null))
                .toList();
    }
}
