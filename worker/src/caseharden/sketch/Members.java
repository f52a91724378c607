package caseharden.sketch;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** Finds the types and members that sketches name, once per class loader. */
final class Members {
    final ClassLoader loader;
    private final Map<String, Shape> shapes = new HashMap<>();
    private final Map<String, AccessibleObject> members = new HashMap<>();

    Members(ClassLoader loader) {
        this.loader = loader;
    }

    Shape shape(String text) throws ClassNotFoundException {
        Shape shape = shapes.get(text);
        if (shape == null) {
            shape = Shape.parse(text, loader);
            shapes.put(text, shape);
        }
        return shape;
    }

    /** The key is {@code owner#field}, {@code owner#method(types)} or, for a verbatim, {@code owner#method(*)}. */
    AccessibleObject member(String key) throws ReflectiveOperationException {
        AccessibleObject member = members.get(key);
        if (member == null) {
            member = open(find(key));
            members.put(key, member);
        }
        return member;
    }

    private AccessibleObject find(String key) throws ReflectiveOperationException {
        int hash = key.indexOf('#');
        int open = key.indexOf('(');
        Class<?> owner = shape(key.substring(0, hash)).raw;
        if (open < 0) {
            return owner.getDeclaredField(key.substring(hash + 1));
        }
        String name = key.substring(hash + 1, open);
        String list = key.substring(open + 1, key.length() - 1);
        if (list.equals("*")) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.getName().equals(name)) {
                    return method;
                }
            }
            throw new NoSuchMethodException(key);
        }
        String[] names = list.isEmpty() ? new String[0] : list.split(",");
        Class<?>[] parameters = new Class<?>[names.length];
        for (int i = 0; i < names.length; i++) {
            parameters[i] = shape(names[i]).raw;
        }
        return name.equals("<init>") ? owner.getDeclaredConstructor(parameters) : method(owner, name, parameters);
    }

    /** In the other version of a comparison, the class may only inherit it. */
    private static Method method(Class<?> owner, String name, Class<?>[] parameters) throws NoSuchMethodException {
        try {
            return owner.getDeclaredMethod(name, parameters);
        } catch (NoSuchMethodException notDeclared) {
            return owner.getMethod(name, parameters);
        }
    }

    static <T extends AccessibleObject> T open(T member) {
        try {
            member.setAccessible(true);
        } catch (RuntimeException closed) {
            // A member of the JDK. If it is public it works as it is, and if not the call says so.
        }
        return member;
    }
}
