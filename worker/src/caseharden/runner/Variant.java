package caseharden.runner;

import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** The class bytes that tests run on. */
final class Variant {
    static final Variant SCHEMATA = new Variant(true, false, Collections.<String, byte[]>emptyMap());

    /** Whether a main class that is not replaced is the rewritten one, or else the original. */
    final boolean schemata;

    /** Whether an original has JaCoCo's probes in it, if it is among those that are measured. */
    final boolean jacoco;

    final Map<String, byte[]> replacements;

    private Variant(boolean schemata, boolean jacoco, Map<String, byte[]> replacements) {
        this.schemata = schemata;
        this.jacoco = jacoco;
        this.replacements = replacements;
    }

    /** Null for a class that it leaves as it is. */
    byte[] bytesOf(String name, ProjectClasses classes) {
        byte[] bytes = replacements.get(name);
        return bytes != null ? bytes : schemata ? classes.rewritten(name) : jacoco ? classes.probed(name) : null;
    }

    static Variant parse(Fields fields) {
        Map<String, byte[]> replacements = new HashMap<>();
        for (Fields replacement : fields.objects("replacements")) {
            replacements.put(replacement.text("name"), Base64.getDecoder().decode(replacement.text("bytes")));
        }
        return new Variant(fields.flag("schemata"), fields.flag("jacoco"), replacements);
    }
}
