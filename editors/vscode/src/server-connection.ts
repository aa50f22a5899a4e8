// Starts, restarts and stops the language client.
import * as vscode from "vscode";
import {
  LanguageClient,
  type LanguageClientOptions,
  type MessageSignature,
  State,
  TextDocumentContentRequest,
} from "vscode-languageclient/node";
import { followFilesRead } from "./files-read";
import { reportLookup } from "./lookup-messages";
import { PREVIEW_SCHEME, type PreviewMemory, openPreview } from "./preview";
import { PAGE_NAME, followFingerprints, openReport } from "./report-panel";
import { findServer } from "./server-lookup";
import { readLookupOptions } from "./settings";
import { offerStorage } from "./storage";
import { provideCompletionItem } from "./suggestions";

/** A request that VS Code makes while the server restarts is no error: the new server is asked again. */
class Client extends LanguageClient {
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: vscode.CancellationToken | undefined,
    error: unknown,
    defaultValue: T,
    ...options: [showNotification?: boolean, throwOnCancel?: boolean]
  ): T {
    return this.isRunning() ? super.handleFailedRequest(type, token, error, defaultValue, ...options) : defaultValue;
  }
}

export class ServerConnection {
  private client: LanguageClient | undefined;
  private filesRead: vscode.Disposable | undefined;
  private lastStep: Promise<void> = Promise.resolve();

  constructor(
    private readonly extensionFolder: string,
    private readonly storageFolder: string,
    private readonly output: vscode.LogOutputChannel,
    private readonly previews: PreviewMemory,
  ) {}

  restart(): Promise<void> {
    void this.stop();
    return this.enqueue(() => this.startClient());
  }

  stop(): Promise<void> {
    return this.enqueue(async () => {
      const client = this.client;
      this.client = undefined;
      this.filesRead?.dispose();
      await client?.dispose();
    });
  }

  /** Waits for a start that is under way, and tries again if the last one failed. */
  async ensureRunning(): Promise<boolean> {
    await this.lastStep;
    if (!this.client?.isRunning()) {
      await this.restart();
    }
    return this.client?.isRunning() ?? false;
  }

  // One step at a time: two overlapping restarts would leave two servers running.
  private enqueue(step: () => Promise<void>): Promise<void> {
    this.lastStep = this.lastStep.then(step).catch((error: unknown) => this.output.error(String(error)));
    return this.lastStep;
  }

  private async startClient(): Promise<void> {
    const lookup = await findServer(readLookupOptions(this.extensionFolder));
    reportLookup(lookup, this.output);
    if (lookup.server === undefined) {
      return;
    }
    this.output.info(`Starting ${[lookup.server.command, ...lookup.server.args].join(" ")}`);
    const client = new Client("promptls", "promptls", lookup.server, clientOptions(this.output, this.previews));
    this.client = client;
    this.filesRead = followFilesRead(client);
    followFingerprints(client);
    client.registerFeature(offerStorage(this.storageFolder));
    // The client also starts the server again by itself, after a crash.
    client.onDidChangeState(async ({ newState }) => {
      if (newState === State.Running) {
        await client.start(); // it is running before its commands are registered
        await this.previews.reopen();
        fetchPreviewsAgain(client);
      }
    });
    await client.start();
  }
}

/** VS Code keeps a closed preview's text, and a server only follows the previews that it was asked for. */
function fetchPreviewsAgain(client: LanguageClient): void {
  const previews = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === PREVIEW_SCHEME);
  for (const provider of client.getFeature(TextDocumentContentRequest.method)?.getProviders() ?? []) {
    previews.forEach(({ uri }) => provider.onDidChangeEmitter.fire(uri));
  }
}

function clientOptions(outputChannel: vscode.LogOutputChannel, previews: PreviewMemory): LanguageClientOptions {
  return {
    // Other schemes, such as the old side of a diff, would report each problem twice.
    documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "promptdsl" })),
    outputChannel,
    initializationOptions: () => vscode.workspace.getConfiguration().get("promptls"),
    synchronize: { configurationSection: "promptls" },
    middleware: {
      provideCompletionItem,
      provideOnTypeFormattingEdits: () => [], // closing-rule.ts does it
      executeCommand: async (command, args, next) => {
        const result = await next(command, args);
        if (command === "promptls.preview" && result) {
          previews.remember(result.uri, args[0], args[1]);
        }
        return result;
      },
      window: {
        showDocument: async (params, token, next) => {
          const uri = vscode.Uri.parse(params.uri);
          if (uri.scheme === PREVIEW_SCHEME) {
            await openPreview(uri);
          } else if (uri.scheme === "file" && PAGE_NAME.test(uri.path)) {
            await openReport(uri);
          } else {
            return next(params, token);
          }
          return { success: true };
        },
      },
    },
  };
}
