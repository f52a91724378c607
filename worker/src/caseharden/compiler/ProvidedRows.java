package caseharden.compiler;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.util.ElementFilter;

/** The rows that stand as expressions in a provider, which must be in the file of its test. */
final class ProvidedRows {
    private static final String JUPITER = "org.junit.jupiter.params.provider.";
    private static final String JUNIT4 = "org.junit.runners.Parameterized.";
    private static final String DATA_PROVIDER = "org.testng.annotations.DataProvider";

    private final Symbols symbols;
    private final ExecutableElement test;
    private final Map<Element, MethodTree> methods;
    private final List<Consumer<Statements>> rows = new ArrayList<>();
    /** What a row fills: the test's parameters or, under JUnit 4, fields of its class. */
    private List<? extends VariableElement> variables;

    private ProvidedRows(Symbols symbols, ExecutableElement test, Map<Element, MethodTree> methods) {
        this.symbols = symbols;
        this.test = test;
        this.methods = methods;
        this.variables = test.getParameters();
    }

    static List<Consumer<Statements>> of(Symbols symbols, ExecutableElement test, Map<Element, MethodTree> methods) {
        ProvidedRows reader = new ProvidedRows(symbols, test, methods);
        if (test.getParameters().isEmpty()) {
            reader.readParameterizedClass();
        } else {
            reader.readJupiter();
            reader.readTestng();
        }
        return reader.rows;
    }

    private void readJupiter() {
        List<Object> providers = namedBy("MethodSource");
        readMethods(method -> providers.contains(method.getSimpleName().toString()));
        List<Object> fields = namedBy("FieldSource");
        for (Element field : ElementFilter.fieldsIn(test.getEnclosingElement().getEnclosedElements())) {
            if (fields.contains(field.getSimpleName().toString())) {
                new Scan(false).scan(symbols.trees.getTree(field), null);
            }
        }
    }

    /** A source that names nothing means the member that is named like the test. */
    private List<Object> namedBy(String source) {
        List<Object> names = Attributes.of(test, JUPITER + source, "value");
        if (names.isEmpty() && Symbols.annotation(test, JUPITER + source) != null) {
            names.add(test.getSimpleName().toString());
        }
        return names;
    }

    private void readTestng() {
        List<Object> wanted = Attributes.of(test, TestMethod.Framework.TESTNG.annotation, "dataProvider");
        readMethods(method -> {
            List<Object> names = Attributes.of(method, DATA_PROVIDER, "name");
            return Symbols.annotation(method, DATA_PROVIDER) != null
                    && wanted.contains(names.isEmpty() ? method.getSimpleName().toString() : names.get(0));
        });
    }

    private void readParameterizedClass() {
        TypeElement type = (TypeElement) test.getEnclosingElement();
        Predicate<Element> provides = method ->
                method.getEnclosingElement() == type && Symbols.annotation(method, JUNIT4 + "Parameters") != null;
        if (type.getEnclosedElements().stream().anyMatch(provides)) {
            variables = fieldsOfRows(type);
            readMethods(provides);
        }
    }

    /** The annotated fields or else, for each parameter of the constructor, the field that keeps it. */
    private List<VariableElement> fieldsOfRows(TypeElement type) {
        Map<Object, VariableElement> annotated = new TreeMap<>();
        for (VariableElement field : ElementFilter.fieldsIn(type.getEnclosedElements())) {
            if (Symbols.annotation(field, JUNIT4 + "Parameter") != null) {
                List<Object> position = Attributes.of(field, JUNIT4 + "Parameter", "value");
                annotated.put(position.isEmpty() ? (Object) 0 : position.get(0), field);
            }
        }
        ExecutableElement constructor =
                ElementFilter.constructorsIn(type.getEnclosedElements()).get(0);
        if (!annotated.isEmpty() || !methods.containsKey(constructor)) {
            return new ArrayList<>(annotated.values());
        }
        List<VariableElement> fields = new ArrayList<>(constructor.getParameters());
        new TreeScanner<Void, Void>() {
            @Override
            public Void visitAssignment(AssignmentTree assignment, Void unused) {
                int position = constructor.getParameters().indexOf(symbols.element(assignment.getExpression()));
                Element field = symbols.element(assignment.getVariable());
                if (position >= 0 && field != null && field.getKind().isField()) {
                    fields.set(position, (VariableElement) field);
                }
                return null;
            }
        }.scan(methods.get(constructor).getBody(), null);
        return fields;
    }

    private void readMethods(Predicate<Element> provides) {
        methods.forEach((method, tree) -> {
            if (method != test && provides.test(method)) {
                new Scan(isRow(tree.getReturnType())).scan(tree.getBody(), null);
            }
        });
    }

    private boolean isRow(Tree tree) {
        return tree != null && symbols.type(tree).toString().equals("java.lang.Object[]");
    }

    /** Takes as a row each {@code Arguments.of(...)}, each {@code Object[]}, and each listed value for a lone variable. */
    private final class Scan extends TreeScanner<Void, Void> {
        /** The provider's result is one {@code Object[]}, of which each element is a row. */
        private final boolean isFlat;

        Scan(boolean isFlat) {
            this.isFlat = isFlat;
        }

        @Override
        public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
            Element method = symbols.element(call);
            String name = method == null ? "" : method.getSimpleName().toString();
            List<? extends ExpressionTree> arguments = call.getArguments();
            if (method != null
                    && symbols.binaryName(method.getEnclosingElement()).equals(JUPITER + "Arguments")) {
                add(name.equals("argumentSet") ? arguments.subList(1, arguments.size()) : arguments);
                return null;
            }
            if (name.matches("of|asList")) {
                addEach(arguments);
            }
            return super.visitMethodInvocation(call, unused);
        }

        @Override
        public Void visitNewArray(NewArrayTree array, Void unused) {
            if (array.getInitializers() == null) {
                return null;
            }
            if (isRow(array) && !isFlat) {
                add(array.getInitializers());
                return null;
            }
            addEach(array.getInitializers());
            return super.visitNewArray(array, unused);
        }
    }

    private void addEach(List<? extends ExpressionTree> values) {
        for (ExpressionTree value : values) {
            if (variables.size() == 1 && fits(value, 0) && !isRow(value)) {
                add(Collections.singletonList(value));
            }
        }
    }

    private boolean fits(ExpressionTree value, int position) {
        return symbols.types.isAssignable(
                symbols.type(value), variables.get(position).asType());
    }

    private void add(List<? extends ExpressionTree> values) {
        rows.add(statements -> {
            for (int i = 0; i < Math.min(values.size(), variables.size()); i++) {
                if (fits(values.get(i), i)) {
                    statements.assign(variables.get(i), values.get(i));
                }
            }
        });
    }
}
