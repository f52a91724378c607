package caseharden.runner;

import caseharden.protocol.Server;
import caseharden.runner.Realms.Slot;
import caseharden.runtime.Entries;
import caseharden.runtime.Fuel;
import caseharden.runtime.Switch;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Runs one class of the suite with no mutant on, and records what each of its tests reaches. */
final class Survey implements Listener {
    private static final class Result {
        final TestName name;
        final Span own;
        final List<Span> groups;
        Map<String, Object> outcome = Failures.outcome("skipped");
        Throwable failure;
        boolean recovered;

        Result(TestName name, Span own, List<Span> groups) {
            this.name = name;
            this.own = own;
            this.groups = groups;
            for (Span group : groups) {
                group.tests++;
            }
        }

        /** Counts all that ran in these spans for this test too. */
        void share(List<Span> spans) {
            Set<Span> counted = new HashSet<>(groups);
            for (Span span : spans) {
                if (span != own && counted.add(span)) {
                    groups.add(span);
                    span.tests++;
                }
            }
        }
    }

    /** A class is repeated more than it must be only while all its runs together have taken less than this. */
    private static final long REPEAT_NANOS = 15_000_000;

    private final Realm realm;
    private final List<Span> spans = new ArrayList<>();
    private final Deque<Span> openGroups = new ArrayDeque<>();
    private final Map<String, Result> results = new LinkedHashMap<>();
    private final Map<String, Map<String, String>> declaringClasses = new HashMap<>();
    /** Static fields that changed, and threads that stayed. */
    private final Set<String> restless = new TreeSet<>();

    private final StrayThreads strays = new StrayThreads(Collections.<String>emptySet());
    private final Activity activity = new Activity();
    private int[] entries;
    private Span current;
    private boolean testsOverlap;

    private Survey(Realm realm) {
        this.realm = realm;
    }

    /** By class, the methods that might be tests: those of the class and of its inner classes. */
    static Object methods(Realms realms, Fields request) {
        realms.renew(Slot.SCRATCH, Variant.SCHEMATA);
        Map<String, Set<String>> methods = new TreeMap<>();
        try {
            Realm realm = realms.enter(Slot.SCRATCH);
            collectMethods(realm.load(request.text("class")), methods);
            realm.readyFor = request.text("class");
        } catch (ClassNotFoundException | LinkageError unloadable) {
            // Running the class will report this as its failure.
        }
        return methods;
    }

    private static void collectMethods(Class<?> type, Map<String, Set<String>> methods) {
        Set<String> names = new TreeSet<>();
        if (methods.putIfAbsent(type.getName(), names) != null) {
            return;
        }
        for (Method method : Members.methods(type)) {
            names.add(method.getName());
        }
        for (Class<?> level : Members.hierarchy(type)) {
            for (Class<?> inner : level.getDeclaredClasses()) {
                if (!Modifier.isPrivate(inner.getModifiers()) && inner.getClassLoader() == type.getClassLoader()) {
                    collectMethods(inner, methods);
                }
            }
        }
    }

    /** The tests listed under {@code bypass} run first, without their framework. */
    static Object run(Realms realms, Fields request) {
        if (request.flag("fresh") && !realms.isReadyFor(request.text("class"))) {
            realms.renew(Slot.SCRATCH, Variant.SCHEMATA);
        }
        Selection selection = new Selection(request.text("class"));
        selection.skipped = new HashSet<>(request.texts("skipped"));
        selection.includedTags = request.texts("included_tags");
        selection.excludedTags = request.texts("excluded_tags");
        List<TestName> bypassed = new ArrayList<>();
        for (Fields test : request.objects("bypass")) {
            bypassed.add(SuiteTest.nameOf(test));
            selection.skipped.add(test.text("class") + "#" + test.text("method"));
        }

        Survey survey = new Survey(realms.enter(Slot.SCRATCH));
        survey.realm.readyFor = null;
        if (survey.realm.statics == null) {
            survey.realm.watchStatics(Collections.<String>emptySet());
        }
        int classCount = survey.realm.classes.count();
        Entries.take(classCount);
        Switch.activate(-1);
        Fuel.fill(Long.MAX_VALUE);
        survey.groupStarted();
        Consumer<Listener> runClass = listener -> {
            if (!bypassed.isEmpty()) {
                Bypass.run(survey.realm, bypassed, Bypass.Keep.NEVER, listener);
                survey.realm.tidyThread();
            }
            if (request.flag("framework")) {
                survey.realm.run(selection, listener);
            }
        };
        long start = System.nanoTime();
        Watchdog.get().activity = survey.activity;
        runClass.accept(survey);
        Watchdog.get().activity = null;
        survey.current.pause();
        survey.noteStaticChanges();
        survey.entries = Entries.take(classCount);
        for (int done = 0; done < request.number("most_repeats"); done++) {
            if (done >= request.number("least_repeats") && System.nanoTime() - start > REPEAT_NANOS) {
                break;
            }
            runClass.accept(survey.new Repeat());
        }
        return survey.answer();
    }

    /** Follows a further run, which is only there to give a flaky test the chance to fail. */
    private final class Repeat implements Listener {
        private long startedAt;

        @Override
        public void testStarted(TestName test) {
            startedAt = System.nanoTime();
        }
        @Override
        public void groupFinished(String className, String method, Throwable failure) {}

        @Override
        public void testFinished(TestName test, Throwable failure) {
            long nanos = System.nanoTime() - startedAt;
            Result result = resultOf(test);
            result.own.tookAgain(nanos);
            if (failure == null) {
                result.recovered |= result.failure != null;
            } else {
                record(result, failure);
            }
        }
    }

    @Override
    public synchronized void groupStarted() {
        Span group = newSpan();
        openGroups.push(group);
        switchTo(group);
    }

    @Override
    public synchronized void groupFinished(String className, String method, Throwable failure) {
        // Rows that cannot be bypassed are simply missing from the record.
        if (failure != null && !(failure instanceof Rows.Unsupported)) {
            failGroup(className, method, failure);
        }
        openGroups.pop();
        switchTo(openGroups.peek());
    }

    @Override
    public synchronized void testStarted(TestName test) {
        Server.progress(Arrays.asList(test.className, test.method));
        noteStaticChanges();
        switchTo(resultOf(test).own);
        watchStaticsOfClass(test);
    }

    @Override
    public synchronized void testFinished(TestName test, Throwable failure) {
        switchTo(openGroups.peek());
        resultOf(test).own.changesStatics |= noteStaticChanges();
        Server.progress(null);
        record(resultOf(test), failure);
    }

    @Override
    public synchronized void testSkipped(TestName test) {
        switchTo(openGroups.peek());
        resultOf(test);
    }

    @Override
    public synchronized void testsOverlap() {
        testsOverlap = true;
    }

    /** Returns whether there were any. */
    private boolean noteStaticChanges() {
        List<String> changes = realm.statics.takeChanges();
        restless.addAll(changes);
        return !changes.isEmpty();
    }

    /** Only where the class is known to run in this loader, so that it is about to be initialised anyway. */
    private void watchStaticsOfClass(TestName test) {
        if (test.framework.matches("jupiter|testng") || realm.plainTest(test.className, test.method) != null) {
            try {
                realm.statics.addTestClass(Class.forName(test.className, true, realm.loader));
            } catch (ClassNotFoundException notAClass) {
                // A runner is free to name its tests after something else.
            } catch (Error initialiserFailed) {
                record(resultOf(test), initialiserFailed);
            }
        }
    }

    /** A group that fails takes its tests with it. If it got to none, it is reported as one. */
    private void failGroup(String className, String method, Throwable failure) {
        boolean hasTests = false;
        for (Result result : results.values()) {
            if (result.groups.contains(openGroups.peek())) {
                record(result, failure);
                hasTests = true;
            }
        }
        if (!hasTests) {
            record(resultOf(new TestName("other", className + "#" + method, className, method, method)), failure);
        }
    }

    private static void record(Result result, Throwable failure) {
        if (result.failure == null) {
            result.failure = failure;
            result.outcome = Failures.outcomeOf(failure);
        }
    }

    private Result resultOf(TestName test) {
        return results.computeIfAbsent(test.id, id -> new Result(test, newSpan(), new ArrayList<>(openGroups)));
    }

    private Span newSpan() {
        Span span = new Span(spans.size(), activity);
        spans.add(span);
        return span;
    }

    private void switchTo(Span next) {
        if (current != null) {
            current.pause();
        }
        current = next;
        next.resume();
    }

    private Object answer() {
        List<Object> tests = new ArrayList<>();
        for (Result result : results.values()) {
            if (testsOverlap) {
                result.share(spans);
            }
            tests.add(describe(result));
        }
        List<Object> described = new ArrayList<>();
        for (Span span : spans) {
            described.add(span.describe());
        }
        Map<String, Object> answer = new LinkedHashMap<>();
        answer.put("tests", tests);
        answer.put("spans", described);
        answer.put("uses_ports_or_locks", realm.loader.usesPortsOrLocks());
        List<int[]> entered = new ArrayList<>();
        for (int classNo = 0; classNo < entries.length; classNo++) {
            if (entries[classNo] != 0) {
                entered.add(new int[] {classNo, entries[classNo] & Integer.MAX_VALUE});
            }
        }
        answer.put("entries", entered);
        answer.put("loaded", realm.loader.used);
        answer.put("lists_classes", realm.loader.listsClasses());
        restless.addAll(strays.kindsOfNewOnes());
        answer.put("restless", restless);
        answer.put("idle_micros", activity.idleNanos / 1000);
        return answer;
    }

    private Object describe(Result result) {
        TestName name = result.name;
        Map<String, Object> test = new LinkedHashMap<>();
        test.put("id", name.id);
        test.put("class", name.className);
        test.put("declared_in", declaringClass(name));
        test.put("method", name.method);
        test.put("display", Failures.shorten(name.display));
        test.put("framework", name.framework);
        test.put("plain", realm.plainTest(name.className, name.method) != null);
        test.put("outcome", result.outcome);
        test.put("recovered", result.recovered);
        test.put("own", result.own.index);
        test.put("groups", result.groups.stream().mapToInt(group -> group.index).toArray());
        return test;
    }

    private String declaringClass(TestName test) {
        Map<String, String> byMethod = declaringClasses.get(test.className);
        if (byMethod == null) {
            byMethod = new HashMap<>();
            declaringClasses.put(test.className, byMethod);
            try {
                for (Method method : Members.methods(realm.load(test.className))) {
                    byMethod.putIfAbsent(method.getName(), method.getDeclaringClass().getName());
                }
            } catch (ClassNotFoundException | LinkageError notAClass) {
                // A runner is free to name its tests after something else.
            }
        }
        return byMethod.getOrDefault(test.method, test.className);
    }
}
