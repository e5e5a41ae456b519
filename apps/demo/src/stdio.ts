import { serveStdio } from 'nestjs-mcp-modules';
import { AppModule } from './app.module.js';
import { DEMO_USERS } from './auth/demo-users.js';

// Whoever can start this process is at the desk, so it acts as the clerk.
await serveStdio(AppModule, { user: DEMO_USERS.get('demo-clerk') });
