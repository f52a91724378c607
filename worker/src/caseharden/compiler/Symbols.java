package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** What javac knows of one attributed source file, in the terms of a sketch. */
final class Symbols {
    /** Type arguments below this depth become wildcards, which also ends recursive bounds. */
    private static final int DEEPEST_TYPE_ARGUMENT = 4;

    final Trees trees;
    final Types types;
    final Elements elements;
    final CompilationUnitTree unit;
    final String source;
    private final Predicate<String> testClasses;
    private final Map<Element, Map<String, Object>> members = new HashMap<>();

    Symbols(JavacTask task, CompilationUnitTree unit, String source, Predicate<String> testClasses) {
        this.testClasses = testClasses;
        this.trees = Trees.instance(task);
        this.types = task.getTypes();
        this.elements = task.getElements();
        this.unit = unit;
        this.source = source;
    }

    /** A path that is enough to ask an attributed tree for its type or its symbol. */
    private TreePath path(Tree tree) {
        return new TreePath(new TreePath(unit), tree);
    }

    Element element(Tree tree) {
        return trees.getElement(path(tree));
    }

    TypeMirror type(Tree tree) {
        TypeMirror type = trees.getTypeMirror(path(tree));
        if (type == null) {
            throw new Unmodelled();
        }
        return type;
    }

    int start(Tree tree) {
        return (int) trees.getSourcePositions().getStartPosition(unit, tree);
    }

    int end(Tree tree) {
        return (int) trees.getSourcePositions().getEndPosition(unit, tree);
    }

    String binaryName(Element type) {
        return elements.getBinaryName((TypeElement) type).toString();
    }

    /** By its binary name. Null for a class that is not there, or is local or anonymous. */
    TypeElement typeNamed(String binaryName) {
        try {
            return elements.getTypeElement(binaryName.replace('$', '.'));
        } catch (RuntimeException unreadable) {
            return null;
        }
    }

    /** A class that is yet to be made is in no folder of test classes, and is known by its source. */
    boolean isTestCode(Element type) {
        return testClasses.test(binaryName(type)) || trees.getTree(type) != null;
    }

    /**
     * A type as Java writes it, but with binary class names: {@code java.util.List<a.B$C>[]}. A type parameter of the
     * test class follows its erasure: {@code java.lang.Object@E}.
     */
    String text(TypeMirror type) {
        return text(type, 0);
    }

    /** The same type as source text with qualified names. */
    static String sourceText(String text) {
        return text.replaceAll("[\\p{L}\\p{N}_.$]+@", "").replace('$', '.');
    }

    private String text(TypeMirror type, int depth) {
        switch (type.getKind()) {
            case ARRAY:
                return text(((ArrayType) type).getComponentType(), 0) + "[]";
            case DECLARED:
                return declared((DeclaredType) type, depth);
            case TYPEVAR:
                Element variable = ((TypeVariable) type).asElement();
                if (variable.getEnclosingElement() instanceof TypeElement
                        && SourceVersion.isName(variable.getSimpleName())) {
                    return text(types.erasure(type), 0) + "@" + variable.getSimpleName();
                }
                return depth > 0 ? "?" : text(((TypeVariable) type).getUpperBound(), 0);
            case INTERSECTION:
                return depth > 0
                        ? "?"
                        : text(((IntersectionType) type).getBounds().get(0), 0);
            case WILDCARD:
                WildcardType wildcard = (WildcardType) type;
                TypeMirror bound =
                        wildcard.getExtendsBound() != null ? wildcard.getExtendsBound() : wildcard.getSuperBound();
                String boundText = bound == null ? "?" : text(bound, depth + 1);
                if (boundText.equals("?")) {
                    return "?";
                }
                return (wildcard.getExtendsBound() != null ? "? extends " : "? super ") + boundText;
            case NULL:
                return "java.lang.Object";
            default:
                if (type.getKind().isPrimitive() || type.getKind() == TypeKind.VOID) {
                    return type.getKind().name().toLowerCase(Locale.ROOT);
                }
                throw new Unmodelled();
        }
    }

    private String declared(DeclaredType type, int depth) {
        TypeElement element = (TypeElement) type.asElement();
        if (element.getNestingKind() == NestingKind.ANONYMOUS) {
            boolean implementsOne = !element.getInterfaces().isEmpty();
            return text(implementsOne ? element.getInterfaces().get(0) : element.getSuperclass(), depth);
        }
        if (element.getNestingKind() == NestingKind.LOCAL) {
            throw new Unmodelled();
        }
        if (type.getTypeArguments().isEmpty()) {
            return binaryName(element);
        }
        StringJoiner text = new StringJoiner(", ", binaryName(element) + "<", ">");
        for (TypeMirror argument : type.getTypeArguments()) {
            text.add(depth >= DEEPEST_TYPE_ARGUMENT ? "?" : text(argument, depth + 1));
        }
        return text.toString();
    }

    /** A method, constructor or field, with all that running it and printing it need. */
    Map<String, Object> member(Element element) {
        Map<String, Object> known = members.get(element);
        if (known != null) {
            return known;
        }
        Map<String, Object> member = object(
                "owner", text(types.erasure(element.getEnclosingElement().asType())),
                "name", element.getSimpleName().toString(),
                "is_static", has(element, Modifier.STATIC),
                "is_private", has(element, Modifier.PRIVATE),
                "is_final", has(element, Modifier.FINAL),
                "is_deprecated",
                        elements.isDeprecated(element) || elements.isDeprecated(element.getEnclosingElement()));
        if (element instanceof ExecutableElement) {
            ExecutableElement method = (ExecutableElement) element;
            List<ExecutableElement> rivals = rivals(method);
            List<Object> parameters = new ArrayList<>();
            for (VariableElement parameter : method.getParameters()) {
                String type = text(types.erasure(parameter.asType()));
                boolean spread = method.isVarArgs()
                        && parameters.size() == method.getParameters().size() - 1;
                boolean contested = spread
                        ? rivals.stream().anyMatch(rival -> !rival.isVarArgs())
                        : rivals.stream().anyMatch(rival -> contests(rival, method, parameters.size()));
                parameters.add(object(
                        "name", parameter.getSimpleName().toString(),
                        "type", type,
                        "is_contested", contested,
                        "rivals", takenAt(parameters.size(), rivals)));
            }
            member.put("parameters", parameters);
            member.put("throws", checked(method.getThrownTypes()));
            member.put("is_overloaded", method.isVarArgs() || !rivals.isEmpty());
        }
        members.put(element, member);
        return member;
    }

    /** The erased types that these methods take at one position. */
    private List<Object> takenAt(int position, List<ExecutableElement> methods) {
        return methods.stream()
                .filter(method -> position < method.getParameters().size())
                .map(method -> text(types.erasure(method.getParameters().get(position).asType())))
                .distinct()
                .collect(Collectors.toList());
    }

    List<Object> checked(List<? extends TypeMirror> thrown) {
        List<Object> checked = new ArrayList<>();
        for (TypeMirror type : thrown) {
            if (type.getKind() == TypeKind.DECLARED
                    && !isSubtype(type, "java.lang.RuntimeException")
                    && !isSubtype(type, "java.lang.Error")) {
                checked.add(text(type));
            }
        }
        return checked;
    }

    /** What closing a resource of this type can throw. An override can only narrow that, so the shortest list is it. */
    List<Object> checkedOnClose(TypeMirror resource) {
        TypeElement type = (TypeElement) types.asElement(types.erasure(resource));
        return ElementFilter.methodsIn(elements.getAllMembers(type)).stream()
                .filter(method -> method.getSimpleName().contentEquals("close")
                        && method.getParameters().isEmpty())
                .map(method -> checked(method.getThrownTypes()))
                .min(Comparator.comparing(thrown -> thrown.size() + (thrown.contains("java.lang.Exception") ? 1 : 0)))
                .orElseThrow(Unmodelled::new);
    }

    /** The other overloads that can take as many arguments. */
    private List<ExecutableElement> rivals(ExecutableElement method) {
        List<? extends Element> all = elements.getAllMembers((TypeElement) method.getEnclosingElement());
        boolean constructor = method.getKind() == ElementKind.CONSTRUCTOR;
        List<ExecutableElement> rivals = new ArrayList<>();
        for (ExecutableElement other : constructor ? ElementFilter.constructorsIn(all) : ElementFilter.methodsIn(all)) {
            if (other.getSimpleName().equals(method.getSimpleName())
                    && (other.isVarArgs()
                            || method.isVarArgs()
                                    && other.getParameters().size()
                                            >= method.getParameters().size() - 1
                            || other.getParameters().size()
                                    == method.getParameters().size())
                    && !types.isSameType(types.erasure(other.asType()), types.erasure(method.asType()))) {
                rivals.add(other);
            }
        }
        return rivals;
    }

    /** Whether a rival could take a call that has a bare null at this position and is otherwise the method's. */
    private boolean contests(ExecutableElement rival, ExecutableElement method, int position) {
        int shared = rival.isVarArgs()
                ? 0
                : Math.min(rival.getParameters().size(), method.getParameters().size());
        for (int i = 0; i < shared; i++) {
            TypeMirror ours = types.erasure(method.getParameters().get(i).asType());
            TypeMirror theirs = types.erasure(rival.getParameters().get(i).asType());
            boolean fits = i == position
                    ? !theirs.getKind().isPrimitive() && !types.isSameType(ours, theirs)
                    : types.isAssignable(ours, theirs) || types.isAssignable(theirs, ours);
            if (!fits) {
                return false;
            }
        }
        return true;
    }

    boolean isSubtype(TypeMirror type, String canonicalName) {
        TypeElement other = elements.getTypeElement(canonicalName);
        return other != null && types.isSubtype(types.erasure(type), types.erasure(other.asType()));
    }

    static boolean has(Element element, Modifier modifier) {
        return element.getModifiers().contains(modifier);
    }

    static AnnotationMirror annotation(Element element, String canonicalName) {
        for (AnnotationMirror annotation : element.getAnnotationMirrors()) {
            if (((TypeElement) annotation.getAnnotationType().asElement())
                    .getQualifiedName()
                    .contentEquals(canonicalName)) {
                return annotation;
            }
        }
        return null;
    }
}
