package caseharden.runner;

import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** The class bytes that tests run on. */
final class Variant {
    static final Variant SCHEMATA = new Variant(true, Collections.<String, byte[]>emptyMap());

    /** Whether a main class that is not replaced is the rewritten one, or else the original. */
    final boolean schemata;

    final Map<String, byte[]> replacements;

    private Variant(boolean schemata, Map<String, byte[]> replacements) {
        this.schemata = schemata;
        this.replacements = replacements;
    }

    static Variant parse(Fields fields) {
        Map<String, byte[]> replacements = new HashMap<>();
        for (Fields replacement : fields.objects("replacements")) {
            replacements.put(replacement.text("name"), Base64.getDecoder().decode(replacement.text("bytes")));
        }
        return new Variant(fields.flag("schemata"), replacements);
    }
}
