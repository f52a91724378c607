package caseharden.compiler;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.AnnotationValue;
import javax.lang.model.element.Element;

/** Reads the values that a source gives to an annotation's attributes. One value and an array of them look alike. */
final class Attributes {
    private Attributes() {}

    /** Empty where the element lacks the annotation, or leaves the attribute at its default. */
    static List<Object> of(Element element, String annotation, String name) {
        AnnotationMirror mirror = Symbols.annotation(element, annotation);
        return mirror == null ? new ArrayList<>() : of(mirror, name);
    }

    /** @param name null for all the attributes */
    static List<Object> of(AnnotationMirror annotation, String name) {
        List<Object> values = new ArrayList<>();
        annotation.getElementValues().forEach((key, value) -> {
            if (name == null || key.getSimpleName().contentEquals(name)) {
                Object held = value.getValue();
                for (Object item : held instanceof List ? (List<?>) held : Collections.singletonList(value)) {
                    values.add(((AnnotationValue) item).getValue());
                }
            }
        });
        return values;
    }
}
