package caseharden.sketch;

import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * The static type of an expression, with its type arguments. Observers go by it and not by a value's class, so what
 * they find can be written without a cast.
 */
final class Shape {
    private static final List<Class<?>> PRIMITIVES = Arrays.asList(
            int.class,
            long.class,
            boolean.class,
            char.class,
            double.class,
            float.class,
            short.class,
            byte.class,
            void.class);

    final Class<?> raw;
    /** For an array, those of its elements. */
    private final List<Shape> arguments;

    private final Map<Type, Shape> members = new IdentityHashMap<>(4);
    private final Map<Class<?>, Shape> views = new IdentityHashMap<>(2);

    private Shape(Class<?> raw, List<Shape> arguments) {
        this.raw = raw;
        this.arguments = arguments;
    }

    static Shape of(Class<?> raw) {
        return new Shape(raw, Collections.emptyList());
    }

    /** From a type as a sketch writes it. A wildcard stands for its upper bound. */
    static Shape parse(String text, ClassLoader loader) throws ClassNotFoundException {
        if (text.startsWith("?")) {
            return text.startsWith("? extends ")
                    ? parse(text.substring("? extends ".length()), loader)
                    : of(Object.class);
        }
        if (text.endsWith("[]")) {
            return parse(text.substring(0, text.length() - 2), loader).array();
        }
        int open = text.indexOf('<');
        if (open < 0) {
            for (Class<?> primitive : PRIMITIVES) {
                if (primitive.getName().equals(text)) {
                    return of(primitive);
                }
            }
            return of(Class.forName(text.split("@")[0], false, loader));
        }
        List<Shape> arguments = new ArrayList<>();
        for (int i = open + 1, start = i, depth = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (depth == 0 && (c == ',' || c == '>')) {
                arguments.add(parse(text.substring(start, i).trim(), loader));
                start = i + 1;
            }
            depth += c == '<' ? 1 : c == '>' ? -1 : 0;
        }
        return new Shape(Class.forName(text.substring(0, open), false, loader), arguments);
    }

    private Shape array() {
        return new Shape(Array.newInstance(raw, 0).getClass(), arguments);
    }

    Shape component() {
        return new Shape(raw.getComponentType(), arguments);
    }

    boolean is(Class<?> type) {
        return type.isAssignableFrom(raw);
    }

    /** A type argument of one of this type's supertypes, such as the element type of a collection. */
    Shape argument(Class<?> supertype, int position) {
        Shape view = views.computeIfAbsent(supertype, this::as);
        return position < view.arguments.size() ? view.arguments.get(position) : of(Object.class);
    }

    /** The type that a member declared in {@code owner} has on this type. */
    Shape member(Class<?> owner, Type declared) {
        return members.computeIfAbsent(
                declared,
                unused -> declared instanceof Class
                        ? of((Class<?>) declared)
                        : as(owner).resolve(declared));
    }

    private Shape as(Class<?> supertype) {
        if (raw == supertype) {
            return this;
        }
        List<Type> parents = new ArrayList<>(Arrays.asList(raw.getGenericInterfaces()));
        if (raw.getGenericSuperclass() != null) {
            parents.add(raw.getGenericSuperclass());
        }
        for (Type parent : parents) {
            Shape view = resolve(parent);
            if (view.is(supertype)) {
                // The supertypes of a raw type are raw.
                return arguments.size() < raw.getTypeParameters().length ? of(supertype) : view.as(supertype);
            }
        }
        return of(supertype);
    }

    private Shape resolve(Type type) {
        if (type instanceof Class) {
            return of((Class<?>) type);
        }
        if (type instanceof GenericArrayType) {
            return resolve(((GenericArrayType) type).getGenericComponentType()).array();
        }
        if (type instanceof WildcardType) {
            return resolve(((WildcardType) type).getUpperBounds()[0]);
        }
        if (type instanceof TypeVariable) {
            int position = Arrays.asList(raw.getTypeParameters()).indexOf(type);
            return position >= 0 && position < arguments.size() ? arguments.get(position) : of(Object.class);
        }
        ParameterizedType generic = (ParameterizedType) type;
        List<Shape> resolved = new ArrayList<>();
        for (Type argument : generic.getActualTypeArguments()) {
            resolved.add(resolve(argument));
        }
        return new Shape((Class<?>) generic.getRawType(), resolved);
    }
}
