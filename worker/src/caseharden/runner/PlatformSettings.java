package caseharden.runner;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Collections;
import java.util.Properties;

/** Tells whether the JUnit Platform is set up to do something to tests that carry no sign of it. */
final class PlatformSettings {
    private static final String[] HARMLESS_SETTINGS = {
        "junit.jupiter.displayname.",
        "junit.jupiter.execution.parallel.",
        "junit.jupiter.params.displayname.",
        "junit.jupiter.tempdir.",
        "junit.jupiter.testclass.order.",
        "junit.jupiter.testmethod.order.",
    };

    private static Boolean affectEveryTest;

    private PlatformSettings() {}

    /** Settings can add extensions, timeouts or another lifecycle; a session listener can add set-up. */
    static boolean affectEveryTest(ClassLoader loader) {
        if (affectEveryTest == null) {
            try {
                affectEveryTest = hasSessionListener(loader) || hasSettings(loader);
            } catch (IOException | IllegalArgumentException unreadable) {
                affectEveryTest = true;
            }
        }
        return affectEveryTest;
    }

    private static boolean hasSessionListener(ClassLoader loader) {
        String services = "META-INF/services/org.junit.platform.launcher.";
        return loader.getResource(services + "LauncherSessionListener") != null
                || loader.getResource(services + "LauncherInterceptor") != null;
    }

    private static boolean hasSettings(ClassLoader loader) throws IOException {
        Properties settings = new Properties(System.getProperties());
        for (URL file : Collections.list(loader.getResources("junit-platform.properties"))) {
            try (InputStream input = file.openStream()) {
                settings.load(input);
            }
        }
        for (String name : settings.stringPropertyNames()) {
            if (name.startsWith("junit.jupiter.") && !isHarmless(name)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isHarmless(String name) {
        for (String prefix : HARMLESS_SETTINGS) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
