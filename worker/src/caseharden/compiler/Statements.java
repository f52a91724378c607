package caseharden.compiler;

import static java.util.Collections.singletonList;

import com.sun.source.tree.AssertTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.InstanceOfTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/**
 * Turns a test's statements into steps, without its assertions but with the calls inside them.
 *
 * <p>The translation may lose things: a statement that cannot be modelled is left out, and a loop that asserts is
 * taken once. That is safe, because every expected value is observed anew on what remains.
 */
final class Statements {
    private static final int DEEPEST_HELPER = 3;

    final Steps steps;
    final Expressions expressions;
    private final Symbols symbols;
    private final Assertions assertions;
    private final Verbatims verbatims;
    private final Map<Element, MethodTree> helpers;
    private int helperDepth;

    Statements(Symbols symbols, Verbatims verbatims, TypeElement host, Map<Element, MethodTree> helpers) {
        this.symbols = symbols;
        this.assertions = new Assertions(symbols);
        this.verbatims = verbatims;
        this.helpers = helpers;
        this.steps = new Steps(symbols);
        this.expressions = new Expressions(symbols, verbatims, host, steps);
    }

    void translate(StatementTree tree) {
        if (tree instanceof BlockTree) {
            ((BlockTree) tree).getStatements().forEach(this::translate);
        } else {
            steps.attempt(() -> statement(tree));
        }
    }

    private void statement(StatementTree tree) {
        switch (tree.getKind()) {
            case VARIABLE:
                VariableTree variable = (VariableTree) tree;
                if (variable.getInitializer() != null) {
                    assign(symbols.element(variable), variable.getInitializer());
                }
                break;
            case EXPRESSION_STATEMENT:
                effect(((ExpressionStatementTree) tree).getExpression());
                break;
            case ASSERT:
                lift(((AssertTree) tree).getCondition());
                break;
            case TRY:
                attempted((TryTree) tree);
                break;
            case IF:
                if (!kept(tree)) {
                    translate(((IfTree) tree).getThenStatement());
                }
                break;
            case FOR_LOOP:
                if (!kept(tree)) {
                    ((ForLoopTree) tree).getInitializer().forEach(this::translate);
                    translate(((ForLoopTree) tree).getStatement());
                }
                break;
            case ENHANCED_FOR_LOOP:
            case WHILE_LOOP:
            case DO_WHILE_LOOP:
            case SYNCHRONIZED:
                kept(tree);
                break;
            default:
                break;
        }
    }

    private boolean kept(StatementTree tree) {
        return steps.attempt(() -> verbatims.whole(tree, symbols.types.getNoType(TypeKind.VOID), steps));
    }

    private void attempted(TryTree tree) {
        for (Tree resource : tree.getResources()) {
            if (resource instanceof VariableTree) {
                int first = steps.all.size();
                translate((VariableTree) resource);
                Element variable = symbols.element(resource);
                Integer step = steps.locals.get(variable);
                if (step != null && step >= first) {
                    steps.all.get(step).put("closing_throws", symbols.checkedOnClose(variable.asType()));
                }
            }
        }
        steps.guarded |= !tree.getCatches().isEmpty();
        translate(tree.getBlock());
    }

    /** Gives a local variable a value. If the value cannot be modelled, the variable has none from here on. */
    void assign(Element variable, ExpressionTree value) {
        if (assertions.isAssertion(value)) {
            steps.locals.remove(variable);
            lift(value);
        } else if (!steps.attempt(() -> bind(variable, expressions.translateAssigned(value, variable.asType())))) {
            steps.locals.remove(variable);
        }
    }

    void bind(Element variable, int value) {
        int step = value;
        TypeMirror type = variable.asType();
        // The variable's type, not its value's, decides which overloads later calls pick.
        boolean ofHelper =
                type.getKind() == TypeKind.TYPEVAR && !symbols.text(type).contains("@");
        if (!ofHelper && !symbols.text(type).equals(steps.typeOf(step))) {
            step = steps.add("cast", type, singletonList(step), "implicit", true);
        }
        steps.all.get(step).putIfAbsent("name", variable.getSimpleName().toString());
        steps.locals.put(variable, step);
    }

    private void effect(ExpressionTree tree) {
        ExpressionTree assigned = Verbatims.assignedBy(tree);
        Element target = assigned == null ? null : symbols.element(assigned);
        if (target != null && tree instanceof AssignmentTree) {
            if (target.getKind().isField()) {
                expressions.write(assigned, ((AssignmentTree) tree).getExpression());
            } else {
                assign(target, ((AssignmentTree) tree).getExpression());
            }
        } else if (assigned != null) {
            verbatims.whole(tree, symbols.types.getNoType(TypeKind.VOID), steps);
        } else if (assertions.isAssertion(tree)) {
            lift(tree);
        } else if (!(tree instanceof MethodInvocationTree && helper((MethodInvocationTree) tree))) {
            MockMvc.followToResponse(symbols, expressions, symbols.type(tree), expressions.translate(tree));
        }
    }

    /** Handles a call to a helper that asserts: its body takes its place, or failing that its arguments do. */
    private boolean helper(MethodInvocationTree call) {
        Element method = symbols.element(call);
        MethodTree declaration = helpers.get(method);
        if (declaration != null && assertions.occurIn(declaration.getBody())) {
            if (helperDepth < DEEPEST_HELPER && !((ExecutableElement) method).isVarArgs()) {
                for (int i = 0; i < call.getArguments().size(); i++) {
                    assign(
                            symbols.element(declaration.getParameters().get(i)),
                            call.getArguments().get(i));
                }
                helperDepth++;
                translate(declaration.getBody());
                helperDepth--;
                return true;
            }
        } else if (!(method instanceof ExecutableElement && assertions.isCheckingHelper((ExecutableElement) method))) {
            return false;
        }
        call.getArguments().forEach(this::lift);
        return true;
    }

    /** Keeps the calls inside an assertion. */
    private void lift(ExpressionTree tree) {
        if (assertions.isAssertion(tree)) {
            MethodInvocationTree call = (MethodInvocationTree) tree;
            if (!assertions.isVerification(call)) {
                if (call.getMethodSelect() instanceof MemberSelectTree) {
                    lift(((MemberSelectTree) call.getMethodSelect()).getExpression());
                }
                call.getArguments().forEach(this::lift);
            }
        } else if (tree instanceof ParenthesizedTree) {
            lift(((ParenthesizedTree) tree).getExpression());
        } else if (tree instanceof UnaryTree) {
            lift(((UnaryTree) tree).getExpression());
        } else if (tree instanceof BinaryTree) {
            lift(((BinaryTree) tree).getLeftOperand());
            lift(((BinaryTree) tree).getRightOperand());
        } else if (Constants.of(tree, symbols) == null) {
            steps.attempt(() -> lifted(tree));
        }
    }

    private void lifted(ExpressionTree tree) {
        steps.checked = true;
        if (tree instanceof LambdaExpressionTree) {
            LambdaExpressionTree lambda = (LambdaExpressionTree) tree;
            steps.guarded = true;
            if (lambda.getBody() instanceof BlockTree) {
                translate((BlockTree) lambda.getBody());
            } else {
                effect((ExpressionTree) lambda.getBody());
            }
        } else if (tree instanceof MemberReferenceTree) {
            Element method = symbols.element(tree);
            if (method instanceof ExecutableElement
                    && ((ExecutableElement) method).getParameters().isEmpty()
                    && !Symbols.has(method, Modifier.STATIC)) {
                steps.guarded = true;
                int receiver = expressions.translate(((MemberReferenceTree) tree).getQualifierExpression());
                expressions.invoke(
                        method, ((ExecutableElement) method).getReturnType(), singletonList(receiver), "none");
            }
        } else if (tree instanceof InstanceOfTree) {
            expressions.translate(((InstanceOfTree) tree).getExpression());
        } else {
            expressions.translate(tree);
        }
    }
}
