package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** How a test can come by a value of one type, and what it can call on it. */
final class Outlines {
    /** The JDK's interfaces whose methods often stand for the project's own code. */
    private static final Pattern JDK_INTERFACES = Pattern.compile(
            "java\\.(lang\\.(Iterable|Comparable)|util\\.((List)?Iterator|Collection|List|Set|Map(\\$Entry)?|Queue|Comparator))");

    private static final Pattern JDK_FUNCTIONS =
            Pattern.compile("java\\.(lang\\.Runnable|util\\.(Comparator|concurrent\\.Callable|function\\..*))");
    /** How a test fills the JDK's classes that it makes empty. */
    private static final Pattern JDK_FILLERS =
            Pattern.compile("java\\.util\\.(Properties#setProperty|HashMap#put|HashSet#add|ArrayDeque#add)");

    private static final Pattern NEVER_CALLED = Pattern.compile("main|hashCode|finalize|clone");
    private static final int MOST_CONSTANTS = 24;
    private static final int MOST_SUBTYPES = 8;

    private final Symbols symbols;
    private final Collaborators collaborators;
    private final Set<String> project = new TreeSet<>();
    private List<TypeElement> projectTypes;

    Outlines(Symbols symbols, List<?> projectClasses) {
        this.symbols = symbols;
        this.collaborators = new Collaborators(symbols);
        projectClasses.forEach(name -> project.add((String) name));
    }

    /** The types that the outline mentions are added to {@code mentioned}, by their text. */
    Map<String, Object> of(DeclaredType type, Map<String, TypeMirror> mentioned) {
        TypeElement element = (TypeElement) type.asElement();
        Offers makers = new Offers(symbols, mentioned);
        Offers statics = new Offers(symbols, mentioned);
        Offers methods = new Offers(symbols, mentioned);
        List<Object> builders = new ArrayList<>();
        List<Object> subtypes = new ArrayList<>();
        boolean own = isOwn(element);
        if (own) {
            addMakers(type, makers);
            addBuilders(type, builders, mentioned);
            addSubtypes(type, subtypes, mentioned);
        } else {
            new JdkMakers(symbols, makers).add(type);
        }
        if (own || element.getKind() == ElementKind.ENUM || JdkMakers.hasSteadyConstants(symbols.binaryName(element))) {
            ElementFilter.fieldsIn(element.getEnclosedElements()).stream()
                    .filter(field -> isConstantOf(type, field))
                    .limit(MOST_CONSTANTS)
                    .forEach(field -> makers.read(type, field));
        }
        for (ExecutableElement method : ElementFilter.methodsIn(symbols.elements.getAllMembers(element))) {
            if (!Symbols.has(method, Modifier.STATIC) && isWorthCalling(method)) {
                methods.call(type, method);
            } else if (own && method.getEnclosingElement() == element && isWorthCalling(method)) {
                statics.call(type, method);
            }
        }
        Set<Object> supertypes = new LinkedHashSet<>();
        addSupertypes(type, supertypes);
        return object(
                "supertypes", new ArrayList<>(supertypes),
                "subtypes", subtypes,
                "builders", builders,
                "makers", makers.all,
                "statics", statics.all,
                "methods", methods.all,
                "is_collaborator", collaborators.include(element),
                "injected", own ? collaborators.injectedInto(type, methods) : Collections.emptyList(),
                "function", function(type, methods));
    }

    /** What a lambda of this type takes and gives. Null if there can be none. */
    private Object function(DeclaredType type, Offers mentions) {
        TypeElement element = (TypeElement) type.asElement();
        boolean isUsual = isOwn(element) || JDK_FUNCTIONS.matcher(symbols.binaryName(element)).matches();
        if (!isUsual || !Symbols.has(element, Modifier.PUBLIC) || !symbols.elements.isFunctionalInterface(element)) {
            return null;
        }
        TypeMirror[] arguments = new TypeMirror[type.getTypeArguments().size()];
        Arrays.setAll(arguments, at -> JdkMakers.argument(symbols, type, at));
        DeclaredType exact = symbols.types.getDeclaredType(element, arguments);
        for (ExecutableElement method : ElementFilter.methodsIn(symbols.elements.getAllMembers(element))) {
            if (Symbols.has(method, Modifier.ABSTRACT) && !method.getSimpleName().contentEquals("equals")) {
                ExecutableType signature = (ExecutableType) symbols.types.asMemberOf(exact, method);
                List<? extends TypeMirror> takes = signature.getParameterTypes();
                TypeMirror gives = signature.getReturnType();
                mentions.mention(gives);
                boolean echoes = !takes.isEmpty() && symbols.types.isSameType(takes.get(0), gives);
                return object("arity", takes.size(), "gives", symbols.text(gives), "echoes", echoes);
            }
        }
        return null;
    }

    private boolean isOwn(Element type) {
        return project.contains(symbols.binaryName(type));
    }

    private boolean isWorthCalling(ExecutableElement method) {
        Element owner = method.getEnclosingElement();
        return !NEVER_CALLED.matcher(method.getSimpleName()).matches()
                && (isOwn(owner)
                        || JDK_FILLERS
                                .matcher(symbols.binaryName(owner) + "#" + method.getSimpleName())
                                .matches()
                        || Symbols.has(method, Modifier.ABSTRACT)
                                && JDK_INTERFACES
                                        .matcher(symbols.binaryName(owner))
                                        .matches());
    }

    private boolean isConstantOf(DeclaredType type, VariableElement field) {
        return Symbols.has(field, Modifier.STATIC)
                && Symbols.has(field, Modifier.FINAL)
                && Symbols.has(field, Modifier.PUBLIC)
                && !symbols.elements.isDeprecated(field)
                && (!symbols.text(type).equals("java.util.Locale")
                        || field.getSimpleName().toString().matches("US|GERMANY"))
                && symbols.types.isSameType(field.asType(), type);
    }

    /** Constructors, and the factories in the type itself and in the class around it. */
    private void addMakers(DeclaredType type, Offers makers) {
        TypeElement element = (TypeElement) type.asElement();
        boolean nested = element.getNestingKind() == NestingKind.MEMBER;
        if (!Symbols.has(element, Modifier.ABSTRACT) && (!nested || Symbols.has(element, Modifier.STATIC))) {
            ElementFilter.constructorsIn(element.getEnclosedElements()).forEach(it -> makers.call(type, it));
        }
        List<Element> members = new ArrayList<>(element.getEnclosedElements());
        if (nested) {
            members.addAll(element.getEnclosingElement().getEnclosedElements());
        }
        for (ExecutableElement method : ElementFilter.methodsIn(members)) {
            if (Symbols.has(method, Modifier.STATIC)
                    && element.getKind() != ElementKind.ENUM
                    && symbols.types.isSameType(method.getReturnType(), type)) {
                makers.call((DeclaredType) method.getEnclosingElement().asType(), method);
            }
        }
    }

    /** A builder is nested in the type or named after it, and makes one with a method that takes nothing. */
    private void addBuilders(DeclaredType type, List<Object> builders, Map<String, TypeMirror> mentioned) {
        List<TypeElement> candidates =
                new ArrayList<>(ElementFilter.typesIn(type.asElement().getEnclosedElements()));
        candidates.add(symbols.typeNamed(symbols.binaryName(type.asElement()) + "Builder"));
        for (TypeElement candidate : candidates) {
            if (candidate != null
                    && candidate.getTypeParameters().isEmpty()
                    && ElementFilter.methodsIn(candidate.getEnclosedElements()).stream()
                            .anyMatch(it -> it.getParameters().isEmpty()
                                    && symbols.types.isSameType(it.getReturnType(), type))) {
                mention(candidate.asType(), builders, mentioned);
            }
        }
    }

    private void addSubtypes(DeclaredType type, List<Object> subtypes, Map<String, TypeMirror> mentioned) {
        if (Symbols.has(type.asElement(), Modifier.FINAL)) {
            return;
        }
        if (projectTypes == null) {
            projectTypes = project.stream()
                    .map(symbols::typeNamed)
                    .filter(it -> it != null && !Symbols.has(it, Modifier.ABSTRACT) && !Symbols.has(it, Modifier.PRIVATE))
                    .collect(Collectors.toList());
        }
        TypeMirror[] arguments = type.getTypeArguments().toArray(new TypeMirror[0]);
        for (TypeElement other : projectTypes) {
            int parameters = other.getTypeParameters().size();
            if (other != type.asElement() && subtypes.size() < MOST_SUBTYPES) {
                try {
                    TypeMirror subtype = parameters > 0 && parameters == arguments.length
                            ? symbols.types.getDeclaredType(other, arguments)
                            : symbols.types.erasure(other.asType());
                    if (symbols.types.isSubtype(subtype, type)) {
                        mention(subtype, subtypes, mentioned);
                    }
                } catch (RuntimeException unreadable) {
                    // One of its supertypes is in an optional library.
                }
            }
        }
    }

    private void mention(TypeMirror type, List<Object> list, Map<String, TypeMirror> mentioned) {
        list.add(symbols.text(type));
        mentioned.put(symbols.text(type), type);
    }

    private void addSupertypes(TypeMirror type, Set<Object> supertypes) {
        for (TypeMirror supertype : symbols.types.directSupertypes(type)) {
            if (supertypes.add(symbols.text(supertype))) {
                addSupertypes(supertype, supertypes);
            }
        }
    }
}
