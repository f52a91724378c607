package caseharden.runner.junit;

import caseharden.runner.Framework;
import caseharden.runner.Listener;
import caseharden.runner.Members;
import caseharden.runner.Selection;
import caseharden.runner.TestName;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import junit.framework.TestCase;
import org.junit.Test;
import org.junit.internal.runners.JUnit38ClassRunner;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.manipulation.Sorter;

/** JUnit 3 and 4 tests, through the runner that the project's JUnit 4 picks for them. */
public final class Junit4Adapter implements Framework {
    /** What JUnit calls the test that stands for a class that it cannot run. */
    private static final String BROKEN_CLASS = "initializationError";

    private static final List<String> STANDARD_RUNNERS =
            Arrays.asList("org.junit.runners.BlockJUnit4ClassRunner", "org.junit.runners.JUnit4");

    private final Map<Class<?>, Boolean> accepted = new HashMap<>();
    private final Map<Class<?>, ReusableRunner> standardRunners = new HashMap<>();
    private final Map<Class<?>, FlatSuite> keptSuites = new HashMap<>();

    /** Made by reflection, in the loader that holds JUnit. */
    public Junit4Adapter() {}

    @Override
    public void run(Class<?> type, Selection selection, Listener listener) throws Exception {
        if (!accepted.computeIfAbsent(type, Junit4Adapter::hasTests)) {
            return;
        }
        // Making the runner calls the providers of parameters, so it is part of the group.
        listener.groupStarted();
        Throwable failure;
        try {
            failure = selection.ids == null
                    ? runSelected(Request.aClass(type).getRunner(), selection, listener)
                    : runByIds(type, selection, listener);
        } catch (Throwable thrown) {
            failure = thrown;
        }
        listener.groupFinished(type.getName(), "", failure);
    }

    /** The same tests are asked for again and again, so what can be kept of reading the class is. */
    private Throwable runByIds(Class<?> type, Selection selection, Listener listener) throws Throwable {
        if (standardRunners.containsKey(type)) {
            return standardRunners.get(type).run(selection.ids, listener);
        }
        FlatSuite suite = selection.mayKeepSetUp ? keptSuites.get(type) : null;
        Method factory = type.isAnnotationPresent(RunWith.class) ? null : Junit3Adapter.suiteMethod(type);
        if (suite == null && factory != null) {
            suite = flatten(factory, selection);
            keptSuites.put(type, selection.mayKeepSetUp ? suite : null);
        }
        if (suite != null) {
            return suite.run(selection.ids, listener);
        }
        Runner runner = Request.aClass(type).getRunner();
        if (!STANDARD_RUNNERS.contains(runner.getClass().getName())) {
            return runSelected(runner, selection, listener);
        }
        Description description = runner.getDescription();
        standardRunners.put(type, new ReusableRunner(type, description, namesIn(description, selection)));
        return runByIds(type, selection, listener);
    }

    private static FlatSuite flatten(Method factory, Selection selection) throws Throwable {
        try {
            junit.framework.Test suite = (junit.framework.Test) factory.invoke(null);
            Description description = new JUnit38ClassRunner(suite).getDescription();
            return new FlatSuite(suite, description, namesIn(description, selection));
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }

    private static Map<Description, TestName> namesIn(Description description, Selection selection)
            throws ReflectiveOperationException {
        Chooser everything = new Chooser(new Selection(selection.className));
        everything.visit(description, Collections.<String>emptySet());
        return everything.chosen;
    }

    /** Returns the first failure outside any test, or null. */
    private static Throwable runSelected(Runner runner, Selection selection, Listener listener) throws Exception {
        Chooser chooser = new Chooser(selection);
        chooser.visit(runner.getDescription(), Collections.<String>emptySet());
        if (chooser.chosen.isEmpty() && !chooser.broken) {
            return null;
        }
        try {
            if (!chooser.broken && chooser.chosen.size() < chooser.seen.size()) {
                chooser.apply(runner);
            }
        } catch (NoTestsRemainException nothingLeftToRun) {
            return null;
        }
        if (selection.shuffle != null) {
            long seed = selection.shuffle;
            Comparator<Description> order = Comparator.comparingLong(
                    test -> new SplittableRandom(seed * 31 + test.getDisplayName().hashCode()).nextLong());
            new Sorter(order).apply(runner);
        }
        return Junit4Events.follow(runner, chooser.chosen, chooser.seen, listener);
    }

    private static boolean hasTests(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers())) {
            return false;
        }
        RunWith runWith = type.getAnnotation(RunWith.class);
        if (runWith != null) {
            // This one only leads to the tests that the platform's launcher finds anyway.
            return !runWith.value().getName().equals("org.junit.platform.runner.JUnitPlatform");
        }
        for (Method method : Members.methods(type)) {
            if (method.isAnnotationPresent(Test.class)
                    || (method.getName().equals("suite") && method.getReturnType().getName().startsWith("junit."))) {
                return true;
            }
        }
        return junit.framework.Test.class.isAssignableFrom(type);
    }

    /** Names the leaves of a runner's tree, and filters out those that were not selected. */
    private static final class Chooser extends Filter {
        final Map<Description, TestName> chosen = new HashMap<>();
        final Set<Description> seen = new HashSet<>();
        boolean broken;

        private final Selection selection;
        private final Map<String, Integer> rows = new HashMap<>();

        Chooser(Selection selection) {
            this.selection = selection;
        }

        void visit(Description description, Set<String> inherited) throws ReflectiveOperationException {
            Set<String> categories = inherited;
            if (!selection.includedTags.isEmpty() || !selection.excludedTags.isEmpty()) {
                categories = new HashSet<>(inherited);
                addCategories(description.getAnnotations(), categories);
            }
            for (Description child : description.getChildren()) {
                visit(child, categories);
            }
            if (description.isTest() && description.getMethodName() != null && seen.add(description)) {
                choose(description, categories);
            }
        }

        private void choose(Description test, Set<String> categories) {
            String className = test.getClassName();
            String method = identifierAtStart(test.getMethodName());
            if (method.equals(BROKEN_CLASS)) {
                broken = true;
                return;
            }
            int row = rows.merge(className + "#" + method, 1, Integer::sum) - 1;
            TestName name = new TestName(
                    isJunit3(test) ? "junit3" : "junit4",
                    TestName.countedId(className, method, row),
                    className,
                    method,
                    test.getMethodName());
            boolean isWantedRow = row == 0 || !selection.firstRowOnly;
            if (isWantedRow && selection.admits(name) && selection.admitsCategories(categories)) {
                chosen.put(test, name);
            }
        }

        @Override
        public boolean shouldRun(Description description) {
            return chosen.containsKey(description) || description.getChildren().stream().anyMatch(this::shouldRun);
        }

        @Override
        public String describe() {
            return "the selected tests";
        }
    }

    /** Runners add a row's index or arguments to the method's name. */
    private static String identifierAtStart(String name) {
        int end = 0;
        while (end < name.length() && name.charAt(end) != '[' && name.charAt(end) != '(') {
            end++;
        }
        return end == 0 ? name : name.substring(0, end).trim();
    }

    /** The description's own way to its class would ask the libraries' loader for it. */
    private static boolean isJunit3(Description test) {
        if (test.getAnnotation(Test.class) != null) {
            return false;
        }
        try {
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            return TestCase.class.isAssignableFrom(Class.forName(test.getClassName(), false, loader));
        } catch (ClassNotFoundException | LinkageError notAClass) {
            return false;
        }
    }

    /** By reflection, since JUnit has categories only from 4.8. A category includes its supertypes. */
    private static void addCategories(Collection<Annotation> annotations, Set<String> names)
            throws ReflectiveOperationException {
        List<Class<?>> categories = new ArrayList<>();
        for (Annotation annotation : annotations) {
            if (annotation.annotationType().getName().equals("org.junit.experimental.categories.Category")) {
                Object value = annotation.annotationType().getMethod("value").invoke(annotation);
                Collections.addAll(categories, (Class<?>[]) value);
            }
        }
        for (Class<?> category : categories) {
            for (Class<?> type : Members.hierarchy(category)) {
                names.add(type.getName());
                names.add(type.getSimpleName());
            }
        }
    }
}
