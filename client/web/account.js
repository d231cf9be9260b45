// Who the user is: a token where the server has users, and a name where it has none.

import {byId, fill} from './elements.js';
import {messageOf, notice} from './notices.js';

/** @import {Gateway} from './gateway/gateway.js' */
/** @import {User} from './gateway/messages.js' */

// Two servers may be behind one proxy, under different paths.
const keyOf = (/** @type {string} */ what) => `keyreel.${what}:${new URL('.', location.href).pathname}`;

/** A browser that is set to keep nothing throws instead. @param {() => string | null | void} use */
function stored(use) {
  try {
    return use() ?? '';
  } catch {
    return '';
  }
}

/** Sends "change" when the user does. */
export class Account extends EventTarget {
  /** Set on a server with users. @type {User | undefined} */
  #user;
  /** @type {Promise<void> | undefined} */
  #signingIn;
  #gateway;

  /** @param {Gateway} gateway */
  constructor(gateway) {
    super();
    this.#gateway = gateway;
    gateway.token = stored(() => sessionStorage.getItem(keyOf('token')) ?? localStorage.getItem(keyOf('token')));
    gateway.name = stored(() => localStorage.getItem(keyOf('name')));
    gateway.signIn = () => (this.#signingIn ??= this.#askForToken().finally(() => (this.#signingIn = undefined)));
    byId('account', HTMLButtonElement).onclick = () =>
      this.#user ? byId('account-dialog', HTMLDialogElement).showModal() : this.#askForName();
    byId('sign-out', HTMLButtonElement).onclick = () => {
      this.#forgetToken();
      location.reload();
    };
  }

  /** Ends once the server knows who this is. */
  async start() {
    const {user, token} = await this.#gateway.call('v1/me');
    if (!token) this.#forgetToken();
    this.#become(token ? user : undefined);
  }

  /** Whether to offer changes to an asset. The server has the last word. @param {string} name */
  mayWrite(name) {
    const project = name.split('/')[0].toLowerCase();
    return (
      !this.#user ||
      this.#user.admin ||
      !this.#user.grants.some((grant) => grant.project === project && grant.role === 'ROLE_READER')
    );
  }

  /** Before a write: asks for a name if there is none to sign it with. Gives false if the user backs out. */
  async introduce() {
    if (!this.#user && !this.#gateway.name) await this.#askForName();
    return !!(this.#user || this.#gateway.name);
  }

  /** @param {User | undefined} user */
  #become(user) {
    this.#user = user;
    byId('account-name', HTMLElement).textContent = user?.name ?? (this.#gateway.name || 'Your name');
    byId('account-user', HTMLElement).textContent = user?.name ?? '';
    const roles = user?.grants.map(({project, role}) => `${role.replace('ROLE_', '').toLowerCase()} in ${project}`);
    byId('account-roles', HTMLElement).textContent = user?.admin
      ? 'You are an admin of this server.'
      : roles?.length
        ? `Your roles: ${roles.join(', ')}.`
        : 'You have no role yet. Ask an admin for one.';
    this.dispatchEvent(new Event('change'));
  }

  #forgetToken() {
    this.#gateway.token = '';
    stored(() => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(keyOf('token'))));
  }

  /** @returns {Promise<void>} */
  #askForName() {
    const dialog = byId('name-dialog', HTMLDialogElement);
    const field = byId('name-field', HTMLInputElement);
    field.value = this.#gateway.name;
    byId('name-form', HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      this.#gateway.name = field.value.trim();
      stored(() => localStorage.setItem(keyOf('name'), this.#gateway.name));
      this.#become(undefined);
      dialog.close();
    };
    dialog.showModal();
    return new Promise((resolve) => (dialog.onclose = () => resolve()));
  }

  /** @returns {Promise<void>} */
  #askForToken() {
    const dialog = byId('sign-in-dialog', HTMLDialogElement);
    const field = byId('token', HTMLInputElement);
    const outcome = byId('sign-in-outcome', HTMLElement);
    fill(outcome, this.#gateway.token && notice('warning', 'Your token has expired or was revoked. Enter another.'));
    // Nothing works without one, so Escape must not leave an empty page.
    dialog.onclose = () => dialog.showModal();
    dialog.showModal();
    return new Promise((resolve) => {
      byId('sign-in-form', HTMLFormElement).onsubmit = async (event) => {
        event.preventDefault();
        try {
          await this.#useToken(field.value.trim(), byId('remember', HTMLInputElement).checked);
          field.value = '';
          dialog.onclose = null;
          dialog.close();
          resolve();
        } catch (error) {
          fill(outcome, notice('error', messageOf(error)));
          field.select();
        }
      };
    });
  }

  /** @param {string} token @param {boolean} remember */
  async #useToken(token, remember) {
    const reply = /^[!-~]+$/.test(token) ? await this.#gateway.attempt('v1/me', {}, token) : undefined;
    if (!reply || reply.status === 401) {
      throw new Error('This server does not accept that token. Check that it is whole, or ask an admin for a new one.');
    }
    if (!reply.ok) throw new Error(`The server answered ${reply.status}. Try again in a moment.`);
    const {user} = await reply.json();
    this.#forgetToken();
    this.#gateway.token = token;
    stored(() => (remember ? localStorage : sessionStorage).setItem(keyOf('token'), token));
    this.#become(user);
  }
}
