package caseharden.runner.testng;

import caseharden.runner.Members;
import caseharden.runner.Selection;
import caseharden.runner.TestName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestNGMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Narrows a class's tests to the selected ones and those that they depend on, orders them, and names their rows. */
final class Chooser implements IMethodInterceptor {
    private final Selection selection;
    /** By method, the only rows that its data provider is asked for. */
    private final Map<String, List<Integer>> onlyRows = new HashMap<>();

    private final Map<String, Integer> rowsRun = new HashMap<>();

    Chooser(Selection selection) {
        this.selection = selection;
    }

    @Override
    public List<IMethodInstance> intercept(List<IMethodInstance> instances, ITestContext context) {
        List<ITestNGMethod> all =
                instances.stream().map(IMethodInstance::getMethod).collect(Collectors.toList());
        Set<String> kept = new HashSet<>();
        Set<String> dependedOn = new HashSet<>();
        for (ITestNGMethod test : all) {
            if (isSelected(test)) {
                Set<ITestNGMethod> needs = new LinkedHashSet<>();
                addDependencies(test, all, needs);
                if (needs.stream().noneMatch(this::isSkipped)) {
                    kept.add(key(test));
                    needs.forEach(needed -> dependedOn.add(key(needed)));
                }
            }
        }
        kept.addAll(dependedOn);
        List<IMethodInstance> chosen = new ArrayList<>(instances);
        chosen.removeIf(instance -> !kept.contains(key(instance.getMethod())));
        if (selection.firstRowOnly && dependedOn.isEmpty() && !chosen.isEmpty()) {
            chosen.subList(1, chosen.size()).clear();
        }
        Map<String, Long> namesakes = all.stream().collect(Collectors.groupingBy(Chooser::key, Collectors.counting()));
        for (IMethodInstance instance : chosen) {
            ITestNGMethod test = instance.getMethod();
            test.setThreadPoolSize(Math.min(test.getThreadPoolSize(), 1));
            // Otherwise a row's number is not its position in the provider.
            if (namesakes.get(key(test)) == 1 && test.getInvocationCount() == 1 && !dependedOn.contains(key(test))) {
                narrowRows(test);
            }
        }
        if (selection.shuffle != null) {
            chosen.sort(Comparator.comparing(instance -> key(instance.getMethod())));
            Collections.shuffle(chosen, new Random(selection.shuffle));
        }
        // TestNG ranks an interceptor's order above the tests' own priorities.
        chosen.sort(Comparator.comparingInt(instance -> instance.getMethod().getPriority()));
        return chosen;
    }

    /** The name of a test's next row. */
    TestName nextName(ITestNGMethod test) {
        int position = rowsRun.getOrDefault(key(test), 0);
        List<Integer> rows = onlyRows.get(key(test));
        int row = rows == null || position >= rows.size() ? position : rows.get(position);
        String method = test.getMethodName();
        String id = TestName.countedId(className(test), method, row);
        return new TestName("testng", id, className(test), method, row == 0 ? method : method + "[" + row + "]");
    }

    void rowEnded(ITestNGMethod test) {
        rowsRun.merge(key(test), 1, Integer::sum);
    }

    boolean admits(TestName name) {
        return selection.admits(name);
    }

    private boolean isSelected(ITestNGMethod test) {
        if (isSkipped(test)) {
            return false;
        }
        if (selection.method != null) {
            return selection.method.equals(test.getMethodName()) && selection.className.equals(className(test));
        }
        return selection.ids == null || !selectedRows(test).isEmpty();
    }

    private boolean isSkipped(ITestNGMethod test) {
        return selection.skips(className(test), test.getMethodName());
    }

    private void narrowRows(ITestNGMethod test) {
        if (selection.ids != null && test.getInvocationNumbers().isEmpty() && hasPlainProvider(test)) {
            onlyRows.put(key(test), selectedRows(test));
            test.setInvocationNumbers(selectedRows(test));
        }
    }

    /** A provider that names its own indices numbers its rows in another way than we do. */
    private static boolean hasPlainProvider(ITestNGMethod test) {
        Test own = test.getConstructorOrMethod().getMethod().getAnnotation(Test.class);
        if (own == null || own.dataProvider().isEmpty()) {
            return false;
        }
        Class<?> holder = own.dataProviderClass() == Object.class ? test.getRealClass() : own.dataProviderClass();
        return Members.methods(holder).stream()
                .map(method -> method.getAnnotation(DataProvider.class))
                .noneMatch(provider -> provider != null && provider.indices().length > 0);
    }

    private List<Integer> selectedRows(ITestNGMethod test) {
        List<Integer> rows = new ArrayList<>();
        String prefix = key(test);
        for (String id : selection.ids) {
            if (id.startsWith(prefix + "(")) {
                rows.add(0);
            } else if (id.startsWith(prefix + "[")) {
                rows.add(Integer.valueOf(id.substring(prefix.length() + 1, id.indexOf(']'))));
            }
        }
        Collections.sort(rows);
        return rows;
    }

    /** Both kinds of dependency are regular expressions, and a method's may be given with its class. */
    private static void addDependencies(ITestNGMethod test, List<ITestNGMethod> all, Set<ITestNGMethod> needs) {
        if (test.getMethodsDependedUpon().length + test.getGroupsDependedUpon().length == 0) {
            return;
        }
        for (ITestNGMethod other : all) {
            boolean byName = Arrays.stream(test.getMethodsDependedUpon()).anyMatch(name -> names(name, other));
            boolean byGroup = Arrays.stream(test.getGroupsDependedUpon())
                    .anyMatch(pattern -> Arrays.stream(other.getGroups()).anyMatch(group -> group.matches(pattern)));
            if ((byName || byGroup) && needs.add(other)) {
                addDependencies(other, all, needs);
            }
        }
    }

    private static boolean names(String dependency, ITestNGMethod test) {
        // The last dot that can begin a method's name: any later one is part of a pattern.
        String method = dependency.replaceFirst("^.*\\.(?=[\\p{L}_$])", "");
        return test.getMethodName().matches(method.replace("$", "\\$"));
    }

    private static String className(ITestNGMethod test) {
        return test.getTestClass().getRealClass().getName();
    }

    private static String key(ITestNGMethod test) {
        return className(test) + "." + test.getMethodName();
    }
}
