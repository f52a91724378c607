package caseharden.runner.spring;

import caseharden.runner.Contexts;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.SingletonBeanRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.test.context.cache.DefaultCacheAwareContextLoaderDelegate;

/** One of Spring's application contexts, as the runner sees it. */
final class SpringContext implements Contexts.Context {
    private final ConfigurableApplicationContext context;

    SpringContext(ConfigurableApplicationContext context) {
        this.context = context;
    }

    @Override
    public boolean isActive() {
        return context.isActive();
    }

    @Override
    public Map<String, Object> beans() {
        Map<String, Object> beans = new TreeMap<>();
        SingletonBeanRegistry singletons = context.getBeanFactory();
        for (String name : singletons.getSingletonNames()) {
            Object bean = singletons.getSingleton(name);
            Object behindProxy = AopProxyUtils.getSingletonTarget(bean);
            beans.put(name, behindProxy == null ? bean : behindProxy);
        }
        return beans;
    }

    @Override
    public boolean holdsFixedPort() {
        Environment settings = context.getEnvironment();
        return settings.containsProperty("local.server.port") && !"0".equals(settings.getProperty("server.port"));
    }

    @Override
    public void close() {
        try {
            context.close();
        } finally {
            new SharedCache().forgetAll();
        }
    }

    /** Only a subclass can reach the cache, which also remembers the contexts that failed to start. */
    private static final class SharedCache extends DefaultCacheAwareContextLoaderDelegate {
        void forgetAll() {
            getContextCache().reset();
        }
    }
}
