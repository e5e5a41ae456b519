import type { SchematicContext, workflow } from '@angular-devkit/schematics';
import type { Controller } from './controllers.js';

/** Its class, or its file where two classes have one name. */
export function labelOf(controller: Controller, all: readonly Controller[]): string {
  const isShared = all.some((other) => other !== controller && other.name === controller.name);
  return isShared ? controller.path : controller.name;
}

/** The controllers that `names` gives, else those that the user ticks. With no terminal, none. */
export async function chooseControllers(
  all: readonly Controller[],
  names: readonly string[] | undefined,
  context: SchematicContext,
): Promise<Controller[]> {
  const labels = all.filter(({ obstacle }) => !obstacle).map((each) => labelOf(each, all));
  const chosen = new Set<Controller>();
  for (const name of names ?? (await ask(labels, context))) {
    const controller = all.find((each) => labelOf(each, all) === name);
    if (!controller) {
      const choices = labels.length > 0 ? `Choose from ${labels.join(', ')}` : 'None was found';
      throw new Error(`--controllers: "${name}" does not name one controller. ${choices}`);
    }
    if (controller.obstacle) {
      throw new Error(
        `--controllers: ${name} could stop the boot, as ${controller.obstacle}. Leave it out, and add it to "include" by hand if you are sure of it`,
      );
    }
    if ([...chosen].some((other) => other !== controller && other.name === controller.name)) {
      throw new Error(
        `Two chosen controllers are called ${controller.name}, and tools are named after the class. Choose one`,
      );
    }
    chosen.add(controller);
  }
  return [...chosen];
}

/**
 * A schematic's own schema is fixed before the app is read, so this one is made here. The registry
 * prompts for it only if the CLI has a terminal and was not given `--no-interactive`.
 */
async function ask(labels: string[], context: SchematicContext): Promise<string[]> {
  const running = context.engine.workflow as workflow.BaseWorkflow | null;
  if (!running || labels.length === 0) return [];
  const validate = await running.registry.compile({
    type: 'object',
    properties: {
      controllers: {
        type: 'array',
        items: { type: 'string', enum: labels },
        'x-prompt': 'Which controllers may AI clients call? Each of their routes becomes a tool.',
      },
    },
  });
  const { data } = await validate({});
  return (data as { controllers?: string[] }).controllers ?? [];
}
