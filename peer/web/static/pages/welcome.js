import { offerChoices } from "../settings/choices.js";
import "../settings/folders.js";
import "../settings/joining.js";
import { post } from "../shared/api.js";
import { $ } from "../shared/dom.js";

offerChoices();

$("#finish").onclick = async () => {
  await post("/api/settings", { introduced: true });
  location.assign("/");
};
