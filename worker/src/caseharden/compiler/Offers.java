package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** A list of steps that a test could take, each with the types that it takes and gives on one particular type. */
final class Offers {
    final List<Object> all = new ArrayList<>();

    private final Symbols symbols;
    private final Map<String, TypeMirror> mentioned;

    Offers(Symbols symbols, Map<String, TypeMirror> mentioned) {
        this.symbols = symbols;
        this.mentioned = mentioned;
    }

    void read(DeclaredType owner, VariableElement field) {
        add(owner, field, field.asType(), Collections.emptyList());
    }

    void call(DeclaredType owner, ExecutableElement method) {
        for (TypeParameterElement parameter : method.getTypeParameters()) {
            // Only javac could say which arguments meet a bound.
            if (!symbols.types.erasure(parameter.asType()).toString().equals("java.lang.Object")) {
                return;
            }
        }
        ExecutableType signature = (ExecutableType)
                (Symbols.has(method, Modifier.STATIC) ? method.asType() : symbols.types.asMemberOf(owner, method));
        boolean constructor = method.getKind() == ElementKind.CONSTRUCTOR;
        add(owner, method, constructor ? owner : signature.getReturnType(), signature.getParameterTypes());
    }

    /** Leaves out a member that no test can name, or that no test could find arguments for. */
    void add(DeclaredType owner, Element member, TypeMirror gives, List<? extends TypeMirror> takes) {
        try {
            Set<String> packages = new TreeSet<>();
            List<Object> taken = new ArrayList<>();
            boolean usable = isVisible(member, packages) && isVisible(owner, packages) && isVisible(gives, packages);
            for (TypeMirror type : takes) {
                usable &= isVisible(type, packages);
                taken.add(symbols.text(type));
            }
            if (usable && packages.size() < 2) {
                all.add(object(
                        "op", op(owner, member),
                        "type", symbols.text(gives),
                        "takes", taken,
                        "spread", member instanceof ExecutableElement && ((ExecutableElement) member).isVarArgs(),
                        "package", packages.isEmpty() ? null : packages.iterator().next()));
                mention(gives);
                takes.forEach(this::mention);
            }
        } catch (RuntimeException unreadable) {
            // Its signature names a class that is not on the classpath.
        }
    }

    private Map<String, Object> op(DeclaredType owner, Element member) {
        if (member.getKind() == ElementKind.CONSTRUCTOR) {
            return object("kind", "new", "member", symbols.member(member), "diamond", !owner.getTypeArguments().isEmpty());
        }
        Object qualifier = Symbols.has(member, Modifier.STATIC)
                ? object("class", symbols.binaryName(owner.asElement()))
                : "none";
        String kind = member.getKind().isField() ? "read" : "call";
        return object("kind", kind, "member", symbols.member(member), "qualifier", qualifier, "constant", null);
    }

    void mention(TypeMirror type) {
        if (type.getKind() == TypeKind.ARRAY) {
            mention(((ArrayType) type).getComponentType());
        } else if (type.getKind() == TypeKind.DECLARED) {
            mentioned.put(symbols.text(type), type);
        }
    }

    private boolean isVisible(TypeMirror type, Set<String> packages) {
        switch (type.getKind()) {
            case ARRAY:
                return isVisible(((ArrayType) type).getComponentType(), packages);
            case DECLARED:
                boolean visible = true;
                for (Element level = ((DeclaredType) type).asElement();
                        level instanceof TypeElement;
                        level = level.getEnclosingElement()) {
                    visible &= isVisible(level, packages);
                }
                return visible;
            case WILDCARD:
                return false;
            default:
                return !symbols.text(type).contains("@");
        }
    }

    /** Adds the package from which alone it can be named, if there is one. */
    private boolean isVisible(Element element, Set<String> packages) {
        if (!Symbols.has(element, Modifier.PUBLIC)) {
            packages.add(symbols.elements.getPackageOf(element).getQualifiedName().toString());
        }
        return !Symbols.has(element, Modifier.PRIVATE);
    }
}
