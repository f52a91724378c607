package caseharden.runner.spring;

import caseharden.runner.Contexts;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;

/** Tells the runner of each context that Spring's test framework starts. It changes nothing in them. */
public final class ContextWatcher implements ContextCustomizerFactory {
    /** Made by Spring, which finds it through {@code META-INF/spring.factories}. */
    public ContextWatcher() {}

    @Override
    public ContextCustomizer createContextCustomizer(Class<?> testClass, List<ContextConfigurationAttributes> unused) {
        return new OfLoader(Contexts.currentLoader());
    }

    /** Part of the key in Spring's cache, so a context that only XML describes is not handed to another loader. */
    private static final class OfLoader implements ContextCustomizer {
        private final ClassLoader loader;

        OfLoader(ClassLoader loader) {
            this.loader = loader;
        }

        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration unused) {
            Contexts.starting(new SpringContext(context));
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof OfLoader && ((OfLoader) other).loader == loader;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(loader);
        }
    }
}
