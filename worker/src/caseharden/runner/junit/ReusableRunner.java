package caseharden.runner.junit;

import caseharden.runner.Listener;
import caseharden.runner.TestName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.InitializationError;
import org.junit.runners.model.Statement;

/**
 * JUnit 4's standard runner, able to run other tests each time. The original can be filtered only
 * once, and making a new one reads the whole class again, which costs more than most tests do.
 */
final class ReusableRunner extends BlockJUnit4ClassRunner {
    private final Description description;
    private final Map<Description, TestName> names;
    private final Map<Description, FrameworkMethod> methods = new HashMap<>();
    private final List<FrameworkMethod> selected = new ArrayList<>();

    /** @param description from the runner that JUnit made, so that the tests keep its order */
    ReusableRunner(Class<?> type, Description description, Map<Description, TestName> names)
            throws InitializationError {
        super(type);
        this.description = description;
        this.names = names;
        for (FrameworkMethod method : getChildren()) {
            methods.put(describeChild(method), method);
        }
    }

    /** Returns the first failure outside any test, or null. */
    Throwable run(Set<String> ids, Listener listener) {
        selected.clear();
        for (Description test : description.getChildren()) {
            if (names.containsKey(test) && ids.contains(names.get(test).id)) {
                selected.add(methods.get(test));
            }
        }
        return selected.isEmpty() ? null : Junit4Events.follow(this, names, names.keySet(), listener);
    }

    @Override
    public Description getDescription() {
        return description == null ? super.getDescription() : description;
    }

    @Override
    protected Statement childrenInvoker(RunNotifier notifier) {
        return new Statement() {
            @Override
            public void evaluate() {
                for (FrameworkMethod method : selected) {
                    runChild(method, notifier);
                }
            }
        };
    }
}
