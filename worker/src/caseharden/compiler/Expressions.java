package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import caseharden.protocol.Literals;
import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParameterizedTypeTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Turns an expression into steps, in the order in which Java evaluates its parts. */
final class Expressions {
    private final Symbols symbols;
    private final Assertions assertions;
    private final Verbatims verbatims;
    private final TypeElement host;
    private final Steps steps;

    Expressions(Symbols symbols, Verbatims verbatims, TypeElement host, Steps steps) {
        this.symbols = symbols;
        this.assertions = new Assertions(symbols);
        this.verbatims = verbatims;
        this.host = host;
        this.steps = steps;
    }

    /** The step that holds the value of an expression which is passed or assigned to a {@code target}. */
    int translate(ExpressionTree tree, TypeMirror target) {
        if (tree.getKind() == Tree.Kind.NULL_LITERAL) {
            return literal(null, target);
        }
        return translate(tree);
    }

    /** The same, where assignment converts a constant to the primitive type of its variable. */
    int translateAssigned(ExpressionTree tree, TypeMirror target) {
        Object constant = target.getKind().isPrimitive() ? Constants.of(tree, symbols) : null;
        return constant == null ? translate(tree, target) : literal(Constants.as(constant, target), target);
    }

    int translate(ExpressionTree tree) {
        Object constant = Constants.of(tree, symbols);
        if (constant != null || tree.getKind() == Tree.Kind.NULL_LITERAL) {
            return literal(constant, symbols.type(tree));
        }
        switch (tree.getKind()) {
            case PARENTHESIZED:
                return translate(((ParenthesizedTree) tree).getExpression());
            case IDENTIFIER:
            case MEMBER_SELECT:
                return variable(tree);
            case METHOD_INVOCATION:
                return call((MethodInvocationTree) tree);
            case NEW_CLASS:
                return construct((NewClassTree) tree);
            case NEW_ARRAY:
                return array((NewArrayTree) tree);
            case TYPE_CAST:
                return cast((TypeCastTree) tree);
            case ARRAY_ACCESS:
                return operator(tree, ((ArrayAccessTree) tree).getExpression(), ((ArrayAccessTree) tree).getIndex());
            case PLUS:
            case MINUS:
            case MULTIPLY:
            case DIVIDE:
                return operator(tree, ((BinaryTree) tree).getLeftOperand(), ((BinaryTree) tree).getRightOperand());
            default:
                return verbatims.whole(tree, symbols.type(tree), steps);
        }
    }

    int literal(Object value, TypeMirror type) {
        if (value != null && !Literals.isLiteral(value)) {
            throw new Unmodelled();
        }
        return steps.add("value", type, emptyList(), "literal", Literals.encode(value));
    }

    private int operator(ExpressionTree tree, ExpressionTree... operands) {
        List<Integer> inputs = new ArrayList<>();
        for (ExpressionTree operand : operands) {
            inputs.add(translate(operand));
        }
        return verbatims.around(tree, Arrays.asList(operands), inputs, steps);
    }

    private int cast(TypeCastTree tree) {
        TypeMirror type = symbols.type(tree);
        Tree.Kind operand = tree.getExpression().getKind();
        if (operand == Tree.Kind.NULL_LITERAL) {
            return literal(null, type);
        }
        if (operand == Tree.Kind.LAMBDA_EXPRESSION || operand == Tree.Kind.MEMBER_REFERENCE) {
            return verbatims.whole(tree, type, steps);
        }
        return steps.add("cast", type, singletonList(translate(tree.getExpression())), "implicit", false);
    }

    private int array(NewArrayTree tree) {
        if (tree.getInitializers() == null) {
            return operator(tree, tree.getDimensions().toArray(new ExpressionTree[0]));
        }
        return array(symbols.type(tree), tree.getInitializers(), false);
    }

    private int array(TypeMirror type, List<? extends ExpressionTree> elements, boolean spread) {
        if (type.getKind() != TypeKind.ARRAY) {
            throw new Unmodelled();
        }
        List<Integer> inputs = new ArrayList<>();
        for (ExpressionTree element : elements) {
            inputs.add(translateAssigned(element, ((ArrayType) type).getComponentType()));
        }
        return steps.add("array", type, inputs, "spread", spread);
    }

    private int variable(ExpressionTree tree) {
        Element element = symbols.element(tree);
        if (!(element instanceof VariableElement)) {
            throw new Unmodelled();
        }
        String name = element.getSimpleName().toString();
        if (name.equals("this")) {
            return steps.add("host", symbols.type(tree), emptyList());
        }
        if (name.equals("class")) {
            String type = symbols.text(symbols.types.erasure(symbols.type(qualifierOf(tree))));
            return steps.add("value", symbols.type(tree), emptyList(), "literal", object("class", type));
        }
        if (name.equals("super")) {
            throw new Unmodelled();
        }
        // A field that a parameter row fills stands for its value, as a local does.
        if (!element.getKind().isField() || steps.locals.containsKey(element)) {
            Integer step = steps.locals.get(element);
            if (step == null) {
                throw new Unmodelled();
            }
            return step;
        }
        if (qualifierOf(tree) != null && symbols.type(qualifierOf(tree)).getKind() == TypeKind.ARRAY) {
            return operator(tree, qualifierOf(tree));
        }
        return read((VariableElement) element, symbols.type(tree), receiver(element, tree), qualifier(element, tree));
    }

    int read(VariableElement field, TypeMirror type, List<Integer> receiver, Object qualifier) {
        Object constant = field.getConstantValue();
        return steps.add(
                "read",
                type,
                receiver,
                "member",
                symbols.member(field),
                "qualifier",
                qualifier,
                "constant",
                Literals.isLiteral(constant) ? Literals.encode(constant) : null);
    }

    void write(ExpressionTree variable, ExpressionTree value) {
        Element field = symbols.element(variable);
        List<Integer> inputs = receiver(field, variable);
        inputs.add(translateAssigned(value, symbols.type(variable)));
        steps.add(
                "write",
                symbols.types.getNoType(TypeKind.VOID),
                inputs,
                "member",
                symbols.member(field),
                "qualifier",
                qualifier(field, variable));
    }

    private int call(MethodInvocationTree tree) {
        Element method = symbols.element(tree);
        ExpressionTree select = tree.getMethodSelect();
        if (!(method instanceof ExecutableElement) || assertions.isAssertion(tree)) {
            throw new Unmodelled();
        }
        ExpressionTree qualifier = qualifierOf(select);
        if (qualifier != null && MockMvc.isExpectation(symbols, method)) {
            return translate(qualifier);
        }
        boolean onArray = qualifier != null && symbols.type(qualifier).getKind() == TypeKind.ARRAY;
        if (!tree.getTypeArguments().isEmpty()
                || onArray
                || qualifier != null && qualifier.toString().equals("super")) {
            return verbatims.whole(tree, symbols.type(tree), steps);
        }
        List<Integer> inputs = receiver(method, select);
        TypeMirror signature = symbols.type(select);
        arguments(
                (ExecutableElement) method,
                signature.getKind() == TypeKind.EXECUTABLE ? signature : method.asType(),
                tree.getArguments(),
                inputs);
        return invoke(method, symbols.type(tree), inputs, qualifier(method, select));
    }

    int invoke(Element method, TypeMirror type, List<Integer> inputs, Object qualifier) {
        return steps.add("call", type, inputs, "member", symbols.member(method), "qualifier", qualifier);
    }

    private int construct(NewClassTree tree) {
        Element constructor = symbols.element(tree);
        if (!(constructor instanceof ExecutableElement)) {
            throw new Unmodelled();
        }
        TypeElement type = (TypeElement) constructor.getEnclosingElement();
        boolean inner = type.getNestingKind() != NestingKind.TOP_LEVEL && !Symbols.has(type, Modifier.STATIC);
        if (inner || tree.getClassBody() != null) {
            return verbatims.whole(tree, symbols.type(tree), steps);
        }
        List<Integer> inputs = new ArrayList<>();
        TypeMirror signature = symbols.types.asMemberOf((DeclaredType) symbols.type(tree), constructor);
        arguments((ExecutableElement) constructor, signature, tree.getArguments(), inputs);
        boolean diamond = tree.getIdentifier() instanceof ParameterizedTypeTree
                && ((ParameterizedTypeTree) tree.getIdentifier())
                        .getTypeArguments()
                        .isEmpty();
        return steps.add("new", symbols.type(tree), inputs, "member", symbols.member(constructor), "diamond", diamond);
    }

    private void arguments(
            ExecutableElement method,
            TypeMirror signature,
            List<? extends ExpressionTree> arguments,
            List<Integer> inputs) {
        List<? extends TypeMirror> parameters = ((ExecutableType) signature).getParameterTypes();
        int last = parameters.size() - 1;
        boolean spread = method.isVarArgs()
                && (arguments.size() != parameters.size()
                        || !symbols.types.isAssignable(
                                symbols.type(arguments.get(last)), symbols.types.erasure(parameters.get(last))));
        if (!spread && arguments.size() != parameters.size()) {
            throw new Unmodelled();
        }
        for (int i = 0; i < (spread ? last : parameters.size()); i++) {
            inputs.add(translate(arguments.get(i), parameters.get(i)));
        }
        if (spread) {
            inputs.add(array(parameters.get(last), arguments.subList(last, arguments.size()), true));
        }
    }

    /** The step before the dot, which is the test's own instance if there is no dot; none for a static member. */
    private List<Integer> receiver(Element member, ExpressionTree select) {
        List<Integer> inputs = new ArrayList<>();
        if (!Symbols.has(member, Modifier.STATIC)) {
            ExpressionTree qualifier = qualifierOf(select);
            inputs.add(
                    qualifier != null
                            ? translate(qualifier)
                            : steps.add("host", holderOf(member).asType(), emptyList()));
        }
        return inputs;
    }

    /** How a static member was named: by a class, through an import, or as one of the test class's own. */
    private Object qualifier(Element member, ExpressionTree select) {
        ExpressionTree qualifier = qualifierOf(select);
        if (!Symbols.has(member, Modifier.STATIC)) {
            return "none";
        }
        if (qualifier != null) {
            return object("class", symbols.text(symbols.types.erasure(symbols.type(qualifier))));
        }
        return holderOf(member) == member.getEnclosingElement() && !isAround(member.getEnclosingElement())
                ? "imported"
                : "none";
    }

    /** The innermost class around the test that has a member, or else the class that declares it. */
    private Element holderOf(Element member) {
        TypeMirror owner = symbols.types.erasure(member.getEnclosingElement().asType());
        for (Element type = host; type instanceof TypeElement; type = type.getEnclosingElement()) {
            if (symbols.types.isSubtype(symbols.types.erasure(type.asType()), owner)) {
                return type;
            }
        }
        return member.getEnclosingElement();
    }

    private boolean isAround(Element type) {
        for (Element around = host; around != null; around = around.getEnclosingElement()) {
            if (around == type) {
                return true;
            }
        }
        return false;
    }

    private static ExpressionTree qualifierOf(ExpressionTree select) {
        return select instanceof MemberSelectTree ? ((MemberSelectTree) select).getExpression() : null;
    }
}
