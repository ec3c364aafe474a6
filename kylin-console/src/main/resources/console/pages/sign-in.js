import { html } from "lit-html";
import { session, signIn } from "../core/session.js";
import { bind, textField } from "../ui/fields.js";
import { notice, onSubmit, submit, when } from "../ui/parts.js";
import { Action } from "../ui/work.js";

export function signInPage() {
  const form = { name: "", password: "" };
  const action = new Action();
  const send = async () => {
    await signIn(form.name, form.password);
    form.password = "";
  };
  return () => html`
    <main class="sign-in">
      <form class="card stack" @submit=${onSubmit(() => action.run(send))}>
        <h1 class="brand"><img src="/kylin/console/logo.svg" alt="">Kylin MR</h1>
        ${when(session.expired, notice("info", "Your session has ended. Sign in to go on where you were."))}
        ${textField("User name", bind(form, "name"), { required: true, autocomplete: "username" })}
        ${textField("Password", bind(form, "password"), { required: true, type: "password", autocomplete: "current-password" })}
        ${action.failure()}${submit("Sign in", action.busy)}
        <p class="quiet mb-0">
          The first start prints ADMIN's password. To set another, run <code>bin/kylin.sh user password ADMIN</code>
        </p>
      </form>
    </main>`;
}
