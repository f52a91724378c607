package caseharden.runner.testng;

import caseharden.runner.Framework;
import caseharden.runner.Listener;
import caseharden.runner.Members;
import caseharden.runner.Selection;
import caseharden.runner.SuiteTags;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.testng.ITestNGListener;
import org.testng.TestNG;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** TestNG 6.14 and 7. Each run is a suite of one class, on one thread, that writes no reports. */
public final class TestngAdapter implements Framework {
    private final Map<Class<?>, Boolean> accepted = new HashMap<>();

    /** Made by reflection, in the loader that holds TestNG. */
    public TestngAdapter() {}

    @Override
    public void run(Class<?> type, Selection selection, Listener listener) {
        if (!accepted.computeIfAbsent(type, TestngAdapter::hasTests)) {
            return;
        }
        Chooser chooser = new Chooser(selection);
        TestngEvents events = new TestngEvents(chooser, listener);
        listener.groupStarted();
        Throwable failure;
        try {
            TestNG testng = new TestNG(false);
            testng.setVerbose(0);
            testng.setXmlSuites(Collections.singletonList(suiteOf(type)));
            for (ITestNGListener ours : new ITestNGListener[] {chooser, events}) {
                testng.addListener(ours);
            }
            testng.run();
            failure = events.failureOutsideTests();
        } catch (Throwable thrown) {
            failure = thrown;
        }
        listener.groupFinished(type.getName(), "", failure);
    }

    private static XmlSuite suiteOf(Class<?> type) {
        XmlSuite suite = new XmlSuite();
        suite.setName("suite");
        // Reach and fuel belong to one test at a time.
        suite.setDataProviderThreadCount(1);
        XmlTest test = new XmlTest(suite);
        test.setName("test");
        test.setXmlClasses(new ArrayList<>(Collections.singletonList(new XmlClass(type))));
        SuiteTags.included().forEach(test::addIncludedGroup);
        SuiteTags.excluded().forEach(test::addExcludedGroup);
        return suite;
    }

    /** TestNG also looks into public nested classes. */
    private static boolean hasTests(Class<?> type) {
        List<Class<?>> classes = new ArrayList<>();
        classes.add(type);
        Collections.addAll(classes, type.getClasses());
        classes.removeIf(each -> Modifier.isAbstract(each.getModifiers()));
        List<AnnotatedElement> elements = new ArrayList<>();
        for (Class<?> each : classes) {
            elements.addAll(Members.hierarchy(each));
            elements.addAll(Members.methods(each));
        }
        return elements.stream()
                .anyMatch(each -> each.isAnnotationPresent(Test.class) || each.isAnnotationPresent(Factory.class));
    }
}
